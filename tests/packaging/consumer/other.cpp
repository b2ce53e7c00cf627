#include <sleet/sleet.hpp>

sleet::config three_tasks() { return sleet::config{}.tasks("spout", 3); }
