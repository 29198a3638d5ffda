#pragma once

// All of Kiln.

#include <kiln/bake/bake.hpp>
#include <kiln/bake/paint.hpp>
#include <kiln/bake/progressive.hpp>
#include <kiln/bake/transfer.hpp>
#include <kiln/core.hpp>
#include <kiln/graph/graph.hpp>
#include <kiln/graph/registry.hpp>
#include <kiln/graph/wrangle.hpp>
#include <kiln/io/files.hpp>
#include <kiln/ray/live_mesh.hpp>
#include <kiln/ray/pick.hpp>
#include <kiln/ray/raycaster.hpp>
#include <kiln/solid/outlines.hpp>
#include <kiln/solid/solid.hpp>
#include <kiln/vex/vex.hpp>
