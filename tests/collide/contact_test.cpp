#include <set>

#include "harness/harness.hpp"

namespace kiln::test {
namespace {

// The independent check: by the separating hyperplane theorem, the depth is the least, over all
// directions, of how far the first shape reaches past the second. It is negative if they are apart.

float reach(const Shape2& shape, const Vec2& along) {
  if (const auto* box = std::get_if<Box2>(&shape))
    return box->center().dot(along) + box->sizes().dot(along.cwiseAbs()) / 2;
  if (const auto* circle = std::get_if<Circle>(&shape))
    return circle->centre.dot(along) + circle->radius;
  float most = -unlimited;
  for (const Vec2& corner : std::get<ConvexPolygon>(shape).corners)
    most = std::max(most, corner.dot(along));
  return most;
}

float reach(const Shape3& shape, const Vec3& along) {
  if (const auto* box = std::get_if<Box3>(&shape))
    return box->center().dot(along) + box->sizes().dot(along.cwiseAbs()) / 2;
  if (const auto* box = std::get_if<OrientedBox>(&shape))
    return box->centre.dot(along) + box->size.dot((box->rotation.inverse() * along).cwiseAbs()) / 2;
  if (const auto* ball = std::get_if<Sphere>(&shape)) return ball->centre.dot(along) + ball->radius;
  const auto& capsule = std::get<Capsule>(shape);
  return std::max(capsule.from.dot(along), capsule.to.dot(along)) + capsule.radius;
}

/// An upper bound that a random search brings close.
template <class Vector, class Overlap>
float least_overlap(Random& random, const Overlap& overlap) {
  float least = unlimited;
  for (int start = 0; start < 6; ++start) {
    Vector best = Vector::Zero();
    float own = unlimited;
    for (int i = 0; i < 400; ++i) {
      const Vector along = (best + std::pow(0.985F, static_cast<float>(i)) * 2 *
                                       random.in_cube().head<Vector::SizeAtCompileTime>())
                               .normalized();
      if (const float found = overlap(along); found < own)
        std::tie(own, best) = std::pair(found, along);
    }
    least = std::min(least, own);
  }
  return least;
}

template <class Vector, class Shape>
void check_contact(Random& random, const Shape& a, const Shape& b) {
  const auto overlap = [&](const Vector& along) {
    return reach(a, along) + reach(b, Vector(-along));
  };
  const float least = least_overlap<Vector>(random, overlap);
  const auto found = contact(a, b);
  CAPTURE(a.index(), b.index(), least);
  REQUIRE(contact(b, a).has_value() == found.has_value());
  if (!found) {
    REQUIRE(least < 0.02F);
    return;
  }
  REQUIRE(found->normal.norm() == Approx(1));
  REQUIRE(found->depth == Approx(overlap(found->normal)).margin(1e-5));
  REQUIRE(found->depth <= least + 1e-5F);
  REQUIRE(found->depth >= 0);
  REQUIRE(bounds(a).intersects(bounds(b)));
}

/// On a lattice, shapes touch, line up and shrink to points.
Vec3 random_place(Random& random, bool is_on_lattice) {
  return is_on_lattice ? Vec3((1.4F * random.in_cube()).array().round() / 2) : random.in_cube();
}

Shape2 random_shape2(Random& random, bool is_on_lattice) {
  const auto place = [&]() -> Vec2 { return random_place(random, is_on_lattice).head<2>(); };
  const Vec2 first = place();
  switch (random.below(4)) {
    case 0: return Box2(first, first + place().cwiseAbs());
    case 1: return Circle{first, std::abs(place().x())};
    case 2: return ConvexPolygon{{first, place()}};
    default: return ConvexPolygon{{first, place(), place()}};
  }
}

Shape3 random_shape3(Random& random, bool is_on_lattice) {
  const auto place = [&] { return random_place(random, is_on_lattice); };
  const Vec3 first = place();
  switch (random.below(4)) {
    case 0: return Box3(first, first + place().cwiseAbs());
    case 1:
      return OrientedBox{first, 2 * place().cwiseAbs(),
                         is_on_lattice ? Quat(0, 1, 0, 0) : random.rotation()};
    case 2: return Sphere{first, std::abs(place().x())};
    default: return Capsule{first, place(), std::abs(place().x()) / 2};
  }
}

}  // namespace

TEST_CASE("contacts are the shortest moves apart, by support functions") {
  Random random(1);
  for (int i = 0; i < 1500; ++i) {
    CAPTURE(i);
    const Shape2 flat = random_shape2(random, i % 2 == 0);
    check_contact<Vec2>(random, flat, random_shape2(random, i % 2 == 0));
    const Shape3 solid = random_shape3(random, i % 2 == 0);
    check_contact<Vec3>(random, solid, random_shape3(random, i % 2 == 0));
  }
}

TEST_CASE("touching counts, and a hair's gap does not") {
  for (const float gap : {0.0F, 1e-6F}) {
    const Box3 cube(Vec3::Zero(), Vec3::Ones());
    const std::array<Shape3, 4> others{
        Box3(Vec3(1 + gap, 1, 1), Vec3(2, 2, 2)), Sphere{{4, 5, 0.5F}, 5 - gap},
        Capsule{{2, -9, 0}, {2, 9, 0}, 1 - gap}, OrientedBox{{1.5F + gap, 0, 0}}};
    for (const Shape3& other : others) {
      CHECK(contact(cube, other).has_value() == (gap == 0));
      CHECK(
          overlaps({MeshCollider(compile(box())), Affine3(Eigen::Translation3f(0.5F, 0.5F, 0.5F))},
                   other) == (gap == 0));
    }
    CHECK(contact(Sphere{{0, 0, 0}, 2}, Sphere{{3, 4, 0}, 3 - gap}).has_value() == (gap == 0));
    CHECK(contact(Circle{{4, 5}, 5 - gap}, Box2(Vec2::Zero(), Vec2::Ones())).has_value() ==
          (gap == 0));
    CHECK(contact(ConvexPolygon{{{0, 0}, {2, 0}, {0, 2}}}, Box2(Vec2(1 + gap, 1), Vec2(3, 3)))
              .has_value() == (gap == 0));
  }
  CHECK(fails_with(ErrorCode::invalid_argument, [] { contact(Circle{{0, 0}, -1}, Circle()); }));
  CHECK(fails_with(ErrorCode::invalid_argument, [] {
    contact(ConvexPolygon{{{0, 0}, {2, 1}, {4, 0}, {2, 3}}}, Circle());
  }));
  CHECK(fails_with(ErrorCode::invalid_argument, [] {
    contact(Sphere{{unlimited, 0, 0}}, Sphere());
  }));
}

TEST_CASE("a triangle meets a shape when no direction parts them") {
  Random random(2);
  for (int i = 0; i < 600; ++i) {
    const std::vector<Vec3> corners{random.in_cube(), random.in_cube(), random.in_cube()};
    const Shape3 shape = random_shape3(random, false);
    const float least = least_overlap<Vec3>(random, [&](const Vec3& along) {
      return std::max({corners[0].dot(along), corners[1].dot(along), corners[2].dot(along)}) +
             reach(shape, -along);
    });
    CAPTURE(i, least);
    if (least < -1e-5F || least > 0.02F)
      REQUIRE(overlaps({MeshCollider(compile(polygon({corners})))}, shape) == (least > 0));
  }
}

TEST_CASE("cells and masks agree with testing one cell at a time") {
  Random random(3);
  const TileGrid grid{{-1.5F, -1.25F}, {1.0F / 64, 0.25F}};
  for (int i = 0; i < 120; ++i) {
    PixelMask mask(150, 9);
    PixelMask other(70, 5);
    for (int k = 0; k < 14; ++k) mask.set({random.below(150), random.below(9)});
    for (int k = 0; k < 40; ++k) other.set({random.below(70), random.below(5)});
    const Shape2 shape = random_shape2(random, i % 2 == 0);
    const Cell offset(static_cast<int>(random.below(240)) - 80,
                      static_cast<int>(random.below(14)) - 5);
    std::vector<Cell> cells;
    bool meets_shape = false;
    bool meets_other = false;
    for (int y = -6; y < 16; ++y) {
      for (int x = -40; x < 230; ++x) {
        meets_other = meets_other || (mask.at({x, y}) && other.at(Cell(x, y) - offset));
        if (!contact(grid.box({x, y}), shape)) continue;
        cells.emplace_back(x, y);
        meets_shape = meets_shape || mask.at({x, y});
      }
    }
    CAPTURE(i, shape.index());
    REQUIRE((cells_touching(grid, shape) == cells));
    REQUIRE(mask.overlaps(shape, grid) == meets_shape);
    REQUIRE(mask.overlaps(other, offset) == meets_other);
    REQUIRE(other.overlaps(mask, -offset) == meets_other);
  }
  const TileGrid fine{{0, 0}, {0.1F, 0.1F}};
  for (int i = 0; i < 100; ++i) REQUIRE(cells_touching(fine, fine.box({i, -i})).size() == 9);
  CHECK(cells_touching({}, ConvexPolygon{{{0.5F, 0.25F}, {9000.5F, 9000.25F}}}).size() == 18001);
  CHECK(fails_with(ErrorCode::limit_exceeded, [] { cells_touching({}, Circle{{0, 0}, 1e9F}); }));
}

TEST_CASE("a sprite's clear pixels are left out of its mask, and let a ray through its card") {
  const auto image = std::make_shared<Image>(
      Image{2, 2, {{255, 0, 255, 255}, {9, 9, 9, 255}, {9, 9, 9, 0}, {9, 9, 9, 200}}});
  CHECK_FALSE(PixelMask::from_alpha(*image).at({0, 0}));
  CHECK(PixelMask::from_alpha(*image).at({1, 0}));
  CHECK_FALSE(PixelMask::from_alpha(*image, 0.5F, {1, 0, 0, 0.5F}).at({1, 0}));
  CHECK_FALSE(PixelMask::from_colour_key(*image, {255, 0, 255}).at({0, 1}));
  CHECK(PixelMask::from_colour_key(*image, {255, 0, 255}).at({0, 0}));

  Detail mesh;
  add_card(mesh, Vec3::Zero());
  assign_material(mesh, {.name = "sprite", .colour_texture = Texture{{}, image}});
  add_card(mesh, {0, 0, -1});
  const Raycaster rays(compile(mesh));
  const auto hit = [&](float x, float least) {
    return rays.first_hit({.origin = {x, 0.2F, 1}, .min_alpha = least}).value().primitive.slot;
  };
  CHECK(hit(-0.2F, 0) == 0);
  CHECK(hit(-0.2F, 0.5F) == 1);
  CHECK(hit(0.2F, 0.5F) == 0);
  CHECK(hit(0.2F, 0.9F) == 1);
}

TEST_CASE("fitted shapes hold their points, and find a turned box, ball and capsule again") {
  Random random(GENERATE(1U, 2U, 3U));
  const Affine3 place = Eigen::Translation3f(9 * random.in_cube()) * random.rotation();
  const auto points_of = [&](const Detail& mesh) {
    std::vector<Vec3> points;
    for (const Vec3& point : mesh.positions()) points.push_back(place * point);
    return points;
  };
  CHECK(fit_box(points_of(box({.size = {1, 2, 2}, .divisions = {3, 1, 2}}))).size.prod() ==
        Approx(4).epsilon(1e-3));
  CHECK(fit_sphere(points_of(sphere())).radius == Approx(0.5).epsilon(1e-3));
  CHECK(fit_sphere(points_of(box())).radius == Approx(std::sqrt(0.75)).epsilon(1e-3));
  CHECK(fit_capsule(points_of(cylinder({.radius = 0.2F, .height = 3}))).radius ==
        Approx(0.2).epsilon(1e-3));
  for (const std::size_t count : {1, 2, 3, 50}) {
    std::vector<Vec3> cloud(count);
    for (Vec3& point : cloud) point = place * random.in_cube();
    for (const Shape3& shape :
         {Shape3(fit_box(cloud)), Shape3(fit_sphere(cloud)), Shape3(fit_capsule(cloud))}) {
      for (const Vec3& point : cloud) REQUIRE(contact(shape, Sphere{point}));
    }
  }
}

}  // namespace kiln::test
