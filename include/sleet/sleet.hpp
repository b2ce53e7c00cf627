// sleet: Apache Storm's model as a C++20 library. This header has the whole core.
#pragma once

#include <sleet/graph/topology.hpp>
#include <sleet/grouping/keyed.hpp>
#include <sleet/grouping/unkeyed.hpp>
#include <sleet/io/lines.hpp>
#include <sleet/job.hpp>
#include <sleet/plan/table.hpp>
#include <sleet/state/flat_table.hpp>
