//! The word count and the keyed sum of benchmarks/workloads.hpp, on timely dataflow.

use std::cell::RefCell;
use std::error::Error;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Barrier;
use std::time::Instant;
use std::{env, fs};

use rustc_hash::{FxBuildHasher, FxHashMap};
use timely::Config;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator, Probe};
use timely::dataflow::{ProbeHandle, Stream};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Batches<D> = CapacityContainerBuilder<Vec<D>>;
type Tuples<'scope, D> = Stream<'scope, usize, Vec<D>>;

trait Workload: 'static {
    type Tuple: Clone + Send + Sync;
    /// What one worker has gathered at the end.
    type State: Default;

    /// The default for `$TIMELY_WORKERS`.
    const WORKERS: usize;
    /// The tuples that a worker feeds between steps.
    const BATCH: usize;

    /// The stream returned is empty, and only shows progress.
    fn wire(source: Tuples<Self::Tuple>, state: Rc<RefCell<Self::State>>) -> Tuples<()>;
    fn checksum(state: &Self::State) -> u64;
}

struct WordCount;

impl Workload for WordCount {
    type Tuple = String;
    type State = u64;

    const WORKERS: usize = 2;
    const BATCH: usize = 1024;

    fn wire(source: Tuples<String>, total: Rc<RefCell<u64>>) -> Tuples<()> {
        let mut turn = 0;
        let shuffle = Exchange::new(move |_: &String| {
            turn += 1;
            turn
        });
        let by_word = Exchange::new(|word: &String| route(FxBuildHasher.hash_one(word)));
        let to_first = Exchange::new(|_: &(String, u64)| 0);
        let mut counts = FxHashMap::<String, u64>::default();

        source
            .unary::<Batches<_>, _, _, _>(shuffle, "split", |_, _| {
                |input, output| {
                    input.for_each_stamp(|time, batches| {
                        let mut session = output.session(&time);
                        for sentence in batches.flat_map(|batch| batch.drain(..)) {
                            session.give_iterator(sentence.split(' ').map(str::to_owned));
                        }
                    });
                }
            })
            .unary::<Batches<_>, _, _, _>(by_word, "count", |_, _| {
                move |input, output| {
                    input.for_each_stamp(|time, batches| {
                        let mut session = output.session(&time);
                        for word in batches.flat_map(|batch| batch.drain(..)) {
                            // `entry` alone would need a copy of every word.
                            let count = match counts.get_mut(&word) {
                                Some(count) => count,
                                None => counts.entry(word.clone()).or_default(),
                            };
                            *count += 1;
                            session.give((word, *count));
                        }
                    });
                }
            })
            .unary::<Batches<_>, _, _, _>(to_first, "sink", |_, _| {
                move |input, _| {
                    let mut total = total.borrow_mut();
                    input.for_each(|_, batch| {
                        for (word, count) in batch.drain(..) {
                            *total = total.wrapping_add(count * word.len() as u64);
                        }
                    });
                }
            })
    }

    fn checksum(total: &u64) -> u64 {
        *total
    }
}

struct Keyed;

impl Workload for Keyed {
    type Tuple = (u64, u64);
    type State = FxHashMap<u64, u64>;

    const WORKERS: usize = 1;
    const BATCH: usize = 8192;

    fn wire(source: Tuples<(u64, u64)>, sums: Rc<RefCell<Self::State>>) -> Tuples<()> {
        let by_key = Exchange::new(|&(key, _): &(u64, u64)| key);
        source.unary::<Batches<_>, _, _, _>(by_key, "sum", |_, _| {
            move |input, _| {
                let mut sums = sums.borrow_mut();
                input.for_each(|_, batch| {
                    for (key, value) in batch.drain(..) {
                        *sums.entry(key).or_default() += value;
                    }
                });
            }
        })
    }

    fn checksum(sums: &Self::State) -> u64 {
        sums.iter()
            .map(|(key, sum)| (key + sum).wrapping_mul(0x9e37_79b9_7f4a_7c15))
            .fold(0, |total, mixed| total.wrapping_add(mixed ^ (mixed >> 29)))
    }
}

/// Timely picks a worker by the low bits, and the map picks a bucket by them, so they must differ.
fn route(hash: u64) -> u64 {
    hash >> 32
}

/// Feeds `count` tuples, going round `all`, and returns the checksum and the seconds.
fn measure<W: Workload>(all: Vec<W::Tuple>, count: usize) -> Result<(u64, f64), Box<dyn Error>> {
    if all.is_empty() {
        return Err("the input is empty".into());
    }
    let peers = env::var("TIMELY_WORKERS").map_or(Ok(W::WORKERS), |text| text.parse())?;
    let config = match peers {
        0 => return Err("there must be a worker".into()),
        1 => Config::thread(),
        _ => Config::process(peers),
    };
    let ready = Barrier::new(peers);

    let workers = timely::execute(config, move |worker| {
        let state = Rc::default();
        let probe = ProbeHandle::new();
        let mut input = worker.dataflow(|scope| {
            let (input, source) = scope.new_input();
            W::wire(source, Rc::clone(&state)).probe_with(&probe);
            input
        });
        let [first, end] = [0, 1].map(|next| count * (worker.index() + next) / peers);
        let mut tuples = all[first % all.len()..].iter().chain(all.iter().cycle());

        ready.wait();
        let start = Instant::now();
        for (round, at) in (first..end).step_by(W::BATCH).enumerate() {
            for tuple in tuples.by_ref().take(W::BATCH.min(end - at)) {
                input.send(tuple.clone());
            }
            input.advance_to(round + 1);
            worker.step_while(|| probe.less_than(input.time()));
        }
        input.close();
        worker.step_while(|| !probe.done());
        let seconds = start.elapsed().as_secs_f64();
        (W::checksum(&state.borrow()), seconds)
    })?;

    workers
        .join()
        .into_iter()
        .try_fold((0, 0.0), |so_far, result| {
            let (checksum, seconds) = result?;
            Ok((checksum.wrapping_add(so_far.0), seconds.max(so_far.1)))
        })
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (checksum, seconds) = match &arguments[..] {
        [workload, path, count] if workload == "word-count" => {
            let text = fs::read_to_string(path)?;
            measure::<WordCount>(text.lines().map(str::to_owned).collect(), count.parse()?)?
        }
        [workload, path, count] if workload == "keyed" => {
            let bytes = fs::read(path)?;
            let (numbers, _) = bytes.as_chunks();
            let (pairs, _) = numbers.as_chunks();
            let pairs = pairs.iter().map(|pair| pair.map(u64::from_le_bytes).into());
            measure::<Keyed>(pairs.collect(), count.parse()?)?
        }
        _ => return Err("usage: run build | run word-count|keyed INPUT COUNT".into()),
    };
    println!("{checksum} {seconds:.6}");
    Ok(())
}
