// The core, and every ready-made component.
#pragma once

#include <sleet/io/whole_files.hpp>
#include <sleet/operators/batch.hpp>
#include <sleet/operators/calls.hpp>
#include <sleet/operators/event_time.hpp>
#include <sleet/operators/from_range.hpp>
#include <sleet/operators/functions.hpp>
#include <sleet/operators/join.hpp>
#include <sleet/operators/keyed.hpp>
#include <sleet/operators/port.hpp>
#include <sleet/operators/reduce.hpp>
#include <sleet/operators/replaying.hpp>
#include <sleet/operators/window.hpp>
#include <sleet/sleet.hpp>
