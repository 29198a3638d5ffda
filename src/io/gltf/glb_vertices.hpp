#pragma once

// Which attribute goes into which of glTF's vertex channels, and how.

#include <map>
#include <span>
#include <string>
#include <vector>

#include <kiln/snapshot/snapshot.hpp>

#include "io/export.hpp"
#include "io/gltf/glb_document.hpp"

namespace kiln::impl {

class GlbVertices {
 public:
  /// Takes from the job every attribute that has a place. Throws `invalid_argument` or `not_found`
  /// for a route that cannot be followed.
  GlbVertices(GlbDocument& document, Export& job, const SaveOptions& options);

  /// The attributes to compile.
  const std::vector<std::string>& names() const { return names_; }

  // NOLINTNEXTLINE(bugprone-exception-escape): it objects to the JSON library's noexcept members.
  struct Written {
    GlbDocument::Json attributes;
    bool has_alpha = false;
  };
  /// `streams` starts with `P` and must outlive the document. Any that it lacks are passed over.
  Written write(std::span<const Stream> streams);

 private:
  void add_route(const std::string& channel, const std::string& name);
  void add_if_free(const Attribute& attribute);

  template <class Value>
  std::size_t add_accessor(Array<Value> values, std::size_t count, int size);
  std::size_t add_directions(const Stream& stream, std::size_t count, int size);
  std::size_t add_uvs(const Stream* stream, std::size_t count);
  std::size_t add_colours(const Stream* stream, const Stream* alphas, std::size_t count,
                          bool& has_alpha);

  GlbDocument& document_;
  Export& job_;
  ColourFormat colour_format_;
  std::map<std::string, std::string> channels_;
  std::vector<std::string> names_;
};

}  // namespace kiln::impl
