#pragma once

// All of `kiln::core`: what needs neither Embree nor a file format.

#include <kiln/base/camera.hpp>
#include <kiln/base/colour.hpp>
#include <kiln/base/error.hpp>
#include <kiln/base/filter.hpp>
#include <kiln/cards/cards.hpp>
#include <kiln/cards/render_state.hpp>
#include <kiln/cards/sorter.hpp>
#include <kiln/collide/broad_phase.hpp>
#include <kiln/collide/cells.hpp>
#include <kiln/collide/contact.hpp>
#include <kiln/collide/mesh_collider.hpp>
#include <kiln/geo/batch.hpp>
#include <kiln/geo/detail.hpp>
#include <kiln/geo/selection.hpp>
#include <kiln/ops/arrange.hpp>
#include <kiln/ops/attributes.hpp>
#include <kiln/ops/collide.hpp>
#include <kiln/ops/deform.hpp>
#include <kiln/ops/game.hpp>
#include <kiln/ops/groups.hpp>
#include <kiln/ops/model.hpp>
#include <kiln/ops/normals.hpp>
#include <kiln/ops/summarise.hpp>
#include <kiln/ops/tidy.hpp>
#include <kiln/ops/triangulate.hpp>
#include <kiln/ops/wrangle.hpp>
#include <kiln/render/render.hpp>
#include <kiln/shapes/curves.hpp>
#include <kiln/shapes/shapes.hpp>
#include <kiln/snapshot/buffers.hpp>
#include <kiln/snapshot/compile.hpp>
#include <kiln/snapshot/triangulate_polygon.hpp>
