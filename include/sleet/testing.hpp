// Tests of components and topologies that need no threads and no sleeps.
#pragma once

#include <sleet/sleet.hpp>
#include <sleet/testing/harness.hpp>
#include <sleet/testing/simulation.hpp>
