#include <kiln/ops/arrange.hpp>
#include <kiln/ops/deform.hpp>

#include "graph/step_builder.hpp"

namespace kiln::impl {

void add_arrange_steps(std::vector<Step>& steps) {
  constexpr Step::Kind modifier = Step::Kind::modifier;

  StepBuilder<TransformOptions>(steps, modifier, "transform",
                                "Scales, rotates and moves. A mirroring one keeps faces outward.",
                                "box transform --translate 0,1,0 --rotate 0,45,0 save box.obj")
      .group("Points")
      .option("translate", "X,Y,Z", &TransformOptions::translate, "Applied last")
      .option("rotate", "X,Y,Z", &TransformOptions::rotate, "Degrees about X, then Y, then Z")
      .option("scale", "X,Y,Z", &TransformOptions::scale, "Applied first. One number scales evenly")
      .option("pivot", "X,Y,Z", &TransformOptions::pivot, "What to scale and rotate about")
      .run(transform);

  StepBuilder<MatchSizeOptions>(steps, modifier, "match-size",
                                "Scales and moves by the bounding box.",
                                "torus match-size --size 2 --anchor 0,-1,0 save ring.obj")
      .group("Points")
      .option("size", "X,Y,Z", &MatchSizeOptions::size, Range::from(0),
              "A box to fit into, where an axis of 0 is free")
      .flag("stretch", &MatchSizeOptions::stretch, "Scale each axis by itself")
      .option("anchor", "X,Y,Z", &MatchSizeOptions::anchor,
              "A place in the bounds, from -1 to 1 on each axis")
      .option("at", "X,Y,Z", &MatchSizeOptions::at, "Where the anchor goes")
      .run(match_size);

  StepBuilder<MergeOptions>(steps, Step::Kind::combiner, "merge",
                            "Adds the top model to the one below.",
                            "box sphere transform --translate 0,1,0 merge save both.obj")
      .group("Primitives of the top model")
      .new_group()
      .run(merge);

  StepBuilder<MirrorOptions>(steps, modifier, "mirror", "Adds a reflection, with a welded seam.",
                             "box transform --translate 0.5,0,0 mirror save bar.obj")
      .group("Primitives")
      .option("normal", "X,Y,Z", &MirrorOptions::normal, "Of the mirror")
      .option("origin", "X,Y,Z", &MirrorOptions::origin, "A place on the mirror")
      .option("weld", "D", &MirrorOptions::weld, Range::from(0),
              "Points this near the mirror are shared. If not given, 1e-5 of the size")
      .new_group()
      .run(mirror);

  StepBuilder<CopyOptions>(steps, modifier, "copy", "Adds copies, each transformed once more.",
                           "box copy --count 5 --translate 0,1,0 --rotate 0,15,0 save stack.obj")
      .group("Primitives")
      .option("count", "N", &CopyOptions::count, Range::from(1), "In all, with the original")
      .option("translate", "X,Y,Z", &CopyOptions::translate, "Applied last")
      .option("rotate", "X,Y,Z", &CopyOptions::rotate, "Degrees about X, then Y, then Z")
      .option("scale", "X,Y,Z", &CopyOptions::scale, "Applied first. One number scales evenly")
      .option("pivot", "X,Y,Z", &CopyOptions::pivot, "What to scale and rotate about")
      .option("index-attribute", "NAME", &CopyOptions::index_attribute,
              "An integer attribute that numbers the copies")
      .new_group()
      .run(copy);

  StepBuilder<CopyToPointsOptions>(
      steps, Step::Kind::combiner, "copy-to-points",
      "Puts the model below on each point of the top one, by its orient or N, and pscale.",
      "box --size 0.1 sphere scatter copy-to-points save studs.obj")
      .group("Points of the top model")
      .option("index-attribute", "NAME", &CopyToPointsOptions::index_attribute,
              "An integer attribute that numbers the copies")
      .new_group()
      .flag("no-overlap", &CopyToPointsOptions::no_overlap,
            "Leave out copies that would touch an earlier one")
      .flag("upright", &CopyToPointsOptions::upright,
            "Do not aim each copy's +Z along the point's N")
      .run(copy_to_points);

  StepBuilder<ScatterOptions>(steps, modifier, "scatter",
                              "Replaces a surface by random points on it.",
                              "grid scatter --count 50 --spacing 0.1 save points.obj")
      .group("Polygons")
      .option("count", "N", &ScatterOptions::count, Range::from(0), "Points")
      .option("density", "ATTRIBUTE", &ScatterOptions::density, "A number that weights the area")
      .option("spacing", "D", &ScatterOptions::spacing, Range::from(0),
              "The least distance between points")
      .seed()
      .new_group()
      .run(scatter);

  StepBuilder<NoiseOptions>(
      steps, modifier, "noise", "Displaces points by fractal noise.",
      "icosphere --frequency 12 noise --amplitude 0.2 --octaves 3 save rock.obj")
      .group("Points")
      .option("amplitude", "D", &NoiseOptions::amplitude, "The greatest move")
      .option("frequency", "F", &NoiseOptions::frequency, Range::positive(),
              "Features in a unit of length")
      .option("octaves", "N", &NoiseOptions::octaves, {1, 16}, "Layers, each twice as fine")
      .option("roughness", "R", &NoiseOptions::roughness, {0, 1},
              "The strength of each layer beside the last")
      .option("direction", "X,Y,Z", &NoiseOptions::direction, "Along the normals if not given")
      .seed()
      .run(noise);

  StepBuilder<TwistOptions>(steps, modifier, "twist", "Twists about an axis.",
                            "box --divisions 1,16,1 twist --degrees 90 save twist.obj")
      .group("Points")
      .option("degrees", "DEGREES", &TwistOptions::degrees, "From one end to the other")
      .option("axis", "x|y|z", &TwistOptions::axis, "The axis to work along")
      .run(twist);

  StepBuilder<BendOptions>(steps, modifier, "bend", "Bends an axis into an arc.",
                           "cylinder --radius 0.1 --rows 16 bend --degrees 90 save elbow.obj")
      .group("Points")
      .option("degrees", "DEGREES", &BendOptions::degrees, "From one end to the other")
      .option("axis", "x|y|z", &BendOptions::axis, "The axis to work along")
      .option("toward", "x|y|z", &BendOptions::toward, "The way that it bends")
      .run(bend);

  StepBuilder<TaperOptions>(steps, modifier, "taper", "Scales the cross-section along an axis.",
                            "box taper --scale 0.5 save plinth.obj")
      .group("Points")
      .option("scale", "S", &TaperOptions::scale, Range::from(0), "At the high end")
      .option("axis", "x|y|z", &TaperOptions::axis, "The axis to work along")
      .run(taper);
}

}  // namespace kiln::impl
