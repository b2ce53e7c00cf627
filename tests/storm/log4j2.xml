<!-- One file for each process. Only what the tasks log is kept at the level INFO. -->
<Configuration status="error" shutdownHook="disable">
  <Appenders>
    <File name="file" fileName="${sys:test.logs}/${sys:logfile.name}-${sys:worker.port:-main}.log">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %p %c{1} %m%n"/>
    </File>
  </Appenders>
  <Loggers>
    <Logger name="org.apache.storm.task.ShellBolt" level="info"/>
    <Logger name="org.apache.storm.spout.ShellSpout" level="info"/>
    <Root level="warn">
      <AppenderRef ref="file"/>
    </Root>
  </Loggers>
</Configuration>
