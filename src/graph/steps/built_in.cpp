#include "graph/steps/built_in.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace kiln::impl {

void check_one_projection(const Arguments& given) {
  if (!given.given("fov").empty() && !given.given("ortho").empty())
    fail(ErrorCode::invalid_argument, "give --fov or --ortho, not both");
}

std::vector<std::pair<std::string, std::string>> split_at_equals(
    const std::vector<std::string>& texts, const char* option, const char* form) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& text : texts) {
    const std::size_t sign = text.find('=');
    require(sign < text.size(), option, form, fmt::format("'{}'", excerpt(text)));
    pairs.emplace_back(text.substr(0, sign), text.substr(sign + 1));
  }
  return pairs;
}

void add_built_in_steps(Registry& registry) {
  add_file_steps({registry, "Files and reports"});
  add_shape_steps({registry, "Shapes"});
  add_arrange_steps({registry, "Moving and copying"});
  add_model_steps({registry, "Modelling"});
  add_curve_steps({registry, "Curves"});
  add_edge_steps({registry, "Single edges and faces"});
  add_hard_surface_steps({registry, "Booleans, bevels and cuts"});
  add_solid_steps({registry, "Solids and outlines"});
  add_attribute_steps({registry, "Attributes and groups"});
  add_surface_steps({registry, "Normals and game meshes"});
  add_uv_steps({registry, "Texture layout"});
  add_bake_steps({registry, "Baking"});
  add_transfer_steps({registry, "Baking"});
  add_card_steps({registry, "Sprite cards"});
  add_collide_steps({registry, "Collision"});
}

}  // namespace kiln::impl
