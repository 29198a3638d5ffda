#pragma once

// All of Kiln.

#include <kiln/bake/ambient_occlusion.hpp>
#include <kiln/core.hpp>
#include <kiln/graph/graph.hpp>
#include <kiln/graph/wrangle.hpp>
#include <kiln/io/files.hpp>
#include <kiln/ray/raycaster.hpp>
