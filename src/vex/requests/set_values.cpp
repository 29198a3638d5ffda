// The requests that change attributes and groups.

#include "base/text.hpp"
#include "geo/attributes/arrays.hpp"
#include "geo/attributes/numbers.hpp"
#include "geo/attributes/writing.hpp"
#include "geo/store/edges.hpp"
#include "vex/geometry/seams.hpp"
#include "vex/geometry/values.hpp"
#include "vex/requests/requests.hpp"

namespace kiln::impl::language {
namespace {

constexpr std::size_t most_new_attributes = 1000;

double combined(double old, double given, Mode mode) {
  switch (mode) {
    case Mode::add: return old + given;
    case Mode::min: return std::min(old, given);
    case Mode::max: return std::max(old, given);
    case Mode::multiply: return old * given;
    case Mode::toggle: return old == 0 ? 1 : 0;
    default: return given;
  }
}

/// A request's value. One number stands for every component.
class Given {
 public:
  Given(const Request& request, const Queue& queue)
      : type_(request.type), bytes_(queue.value_of(request)) {}

  /// The components that it has for an attribute.
  int size_for(ValueType attribute) const {
    return type_.is_scalar() ? attribute.size : std::min(attribute.size, type_.size());
  }
  double operator[](int i) const {
    return number_in_array(attribute_type_for(type_.array()), bytes_, type_.is_scalar() ? 0 : i);
  }

 private:
  Type type_;
  std::string_view bytes_;
};

class Setter {
 public:
  Setter(const Additions& additions, Outcome& outcome)
      : additions_(additions), outcome_(outcome), store_(outcome.store()) {}

  void run(const Request& request, const Queue& queue) {
    const std::string_view name = queue.name_of(request);
    Table& table = store_.table(request.domain);
    switch (request.action) {
      case Action::print: outcome_.result.output += name; break;
      case Action::rewire: return rewire(request);
      case Action::add_attribute: return add_attribute(request, queue);
      case Action::remove_attribute:
        finish_texts();
        if (table.find(name) && name != standard::position) table.erase(name);
        break;
      case Action::set_role: return set_role(table.find(name), request.role);
      case Action::set_value: return set_value(request, queue);
      case Action::set_member:
        return set_member(table.add_group(name), additions_.slot_of(request), request, queue);
      case Action::set_edge_member: return set_edge_member(request, queue);
      default: break;
    }
  }

  void finish() {
    finish_texts();
    for (const auto& [key, marks] : marks_) {
      const Attribute* values = store_.table(key.first).find(key.second);
      if (values && is_hidden(store_, key.first, key.second)) put_hidden(*values, marks, outcome_);
    }
    for (const auto& [domain, name] : made_or_widened_) {
      narrow_texcoords(store_.table(domain), name);
      if (marks_.contains({domain, name})) narrow_texcoords(store_.vertices, name);
    }
    for (const std::string& name : truncated_) warn_of_lost_fraction(name, outcome_);
  }

 private:
  using Key = std::pair<Domain, std::string_view>;

  void rewire(const Request& request) {
    const std::uint32_t vertex = additions_.slot_of(request);
    if (vertex == no_slot) return;
    const std::uint32_t point = additions_.slot_of(Domain::point, request.point);
    outcome_.detail.rewire(store_.vertex_id(vertex), store_.point_id(point));
    outcome_.moved.set(point, true);
  }

  // ---- Attributes ----

  Attribute& add(Attribute attribute) {
    Table& table = store_.table(attribute.info.domain);
    if (++new_attributes_ > most_new_attributes)
      fail(ErrorCode::limit_exceeded, "the code adds attributes past the limit of {}",
           most_new_attributes);
    outcome_.run.allowance.spend(std::size_t{table.capacity} * attribute.values.stride());
    return table.add(std::move(attribute));
  }

  void add_attribute(const Request& request, const Queue& queue) {
    const std::string_view name = queue.name_of(request);
    if (store_.table(request.domain).find(name)) return;
    Attribute attribute(request.domain, name, attribute_type_for(request.type));
    const std::string bytes(queue.value_of(request));
    attribute.encode(request.type.is_object() ? static_cast<const void*>(&bytes) : bytes.data(),
                     attribute.default_row.data());
    add(std::move(attribute));
    made_or_widened_.emplace(request.domain, name);
  }

  static void set_role(Attribute* attribute, Role role) {
    if (!attribute || attribute->info.name == standard::position) return;
    if (role_fits(role, attribute->info.domain, attribute->info.type)) attribute->info.role = role;
  }

  /// The attribute that a request writes to, which is made if need be.
  Attribute& target_of(const Request& request, std::string_view name) {
    const Domain domain = request.domain;
    if (Attribute* found = store_.table(domain).find(name)) return *found;
    if (is_shared_across(outcome_.input().store(), domain, name) && store_.find(name))
      return store_.table(domain).put(seen_across(store_, domain, name));

    Attribute attribute(domain, name, type_for_new(request, meaning_of(name)));
    if (attribute.info.role != Role::quaternion && attribute.info.role != Role::matrix)
      attribute.default_row = {};
    made_or_widened_.emplace(domain, name);
    is_new_.emplace(domain, name);
    return add(std::move(attribute));
  }

  /// `1` for `pscale` or `Cd` is meant as a float or a grey.
  static ValueType type_for_new(const Request& request, const StandardAttribute& meaning) {
    if (request.mode == Mode::append && request.type.is_numeric())
      return attribute_type_for(request.type.array());
    const bool is_standard =
        !meaning.name.empty() && meaning.purpose != Purpose::setting && is_real(meaning.storage);
    return is_standard && request.type.is_scalar() ? ValueType{meaning.storage, meaning.size}
                                                   : attribute_type_for(request.type);
  }

  void set_value(const Request& request, const Queue& queue) {
    const std::string_view name = queue.name_of(request);
    const std::uint32_t slot = additions_.slot_of(request);
    if (slot == no_slot) return;
    Attribute& attribute = target_of(request, name);
    const bool appends_item = request.mode == Mode::append && attribute.info.type.is_array();
    if (!is_same_kind(attribute.info.type, appends_item ? request.type.array() : request.type)) {
      fail(ErrorCode::type_mismatch, "the {} attribute '{}' is {}, and cannot be set to {}",
           name_of(attribute.info.domain), excerpt(name), name_of(attribute.info.type),
           name_of(request.type));
    }
    if (!outcome_.written.contains(name)) outcome_.written.emplace(name);
    if (attribute.info.type.storage == Storage::string)
      return set_text(attribute, slot, request, queue);

    widen(attribute, name, request.type);
    const Given given(request, queue);
    set_numbers(attribute, slot, given, request.mode);
    if (name == standard::position) outcome_.moved.set(slot, true);
    if (!is_hidden(outcome_.input().store(), request.domain, name)) return;
    Marks& marks = marks_[{request.domain, name}];
    marks.resize(store_.table(request.domain).slots);
    marks[slot] |= static_cast<std::uint16_t>((1U << given.size_for(attribute.info.type)) - 1);
  }

  /// One that this run has made of ints also takes floats, so the order of `1` and `0.5` does not
  /// matter.
  void widen(const Attribute& attribute, std::string_view name, Type type) {
    const Key key(attribute.info.domain, name);
    ValueType wide = widened(attribute.info, type);
    if (!is_real(wide.storage) && type != int_type && is_new_.contains(key))
      wide.storage = Storage::float32;
    if (wide == attribute.info.type) return;
    convert_attribute(store_.table(key.first), attribute, wide);
    made_or_widened_.insert(key);
  }

  void set_numbers(Attribute& attribute, std::uint32_t row, const Given& given, Mode mode) {
    const ValueType type = attribute.info.type;
    std::byte* rows = store_.table(attribute.info.domain).edit(attribute, row, row + 1);
    for (int i = 0; i < given.size_for(type); ++i) {
      const double number = combined(read_number(type, rows, row, i), given[i], mode);
      if (attribute.info.role == Role::position &&
          !(std::abs(number) <= std::numeric_limits<float>::max()))
        fail(ErrorCode::invalid_argument, "'{}' gets a position that is too large or not a number",
             excerpt(attribute.info.name));
      if (!is_real(type.storage) && number != std::trunc(number))
        truncated_.emplace(attribute.info.name);
      write_number(type, rows, row, i, number);
    }
  }

  /// Texts are interned only at the end, so that appending to one many times stores it once.
  void set_text(const Attribute& attribute, std::uint32_t slot, const Request& request,
                const Queue& queue) {
    const ValueType type = attribute.info.type;
    const auto [entry, is_first] =
        texts_[{request.domain, queue.name_of(request)}].try_emplace(slot);
    std::string& text = entry->second;
    const bool appends =
        request.mode == Mode::append || (request.mode == Mode::add && !type.is_array());
    if (!appends) text.clear();
    if (appends && is_first)
      text =
          attribute.strings->texts()[attribute.data<std::int32_t>()[std::size_t{slot} * type.size]];
    if (type.is_array() && request.type == string_type) {
      std::string one;
      append_text(one, queue.value_of(request));
      text += converted_bytes(one, string_type.array(), type);
    } else {
      text += converted_bytes(queue.value_of(request),
                              type.is_array() ? request.type.array() : request.type, type);
    }
  }

  void finish_texts() {
    for (const auto& [key, texts] : std::exchange(texts_, {})) {
      Table& table = store_.table(key.first);
      Attribute& attribute = table.at(key.second);
      for (const auto& [slot, text] : texts)
        table.edit<std::int32_t>(attribute, slot,
                                 slot + 1)[std::size_t{slot} * attribute.info.type.size] =
            attribute.intern(text);
    }
  }

  // ---- Groups ----

  void set_member(Group& group, std::uint32_t slot, const Request& request, const Queue& queue) {
    if (slot == no_slot) return;
    SlotSet& members = group.members.edit();
    const std::size_t before = members.bytes();
    members.set(slot, combined(members.contains(slot) ? 1 : 0, Given(request, queue)[0],
                               request.mode) != 0);
    if (members.bytes() > before) outcome_.run.allowance.spend(members.bytes() - before);
  }

  void set_edge_member(const Request& request, const Queue& queue) {
    Group& group = store_.vertices.add_group(queue.name_of(request), Role::edge);
    if (group.role != Role::edge)
      fail(ErrorCode::type_mismatch, "'{}' is a group of vertices, not of edges",
           excerpt(queue.name_of(request)));
    for_each_edge_between(store_, additions_.slot_of(Domain::point, request.number),
                          additions_.slot_of(Domain::point, request.point),
                          [&](std::uint32_t edge) { set_member(group, edge, request, queue); });
  }

  const Additions& additions_;
  Outcome& outcome_;
  Store& store_;
  std::size_t new_attributes_ = 0;
  std::set<Key> is_new_;
  std::set<Key> made_or_widened_;
  std::set<std::string, std::less<>> truncated_;
  std::map<Key, Marks> marks_;
  std::map<Key, std::map<std::uint32_t, std::string>> texts_;
};

}  // namespace

void set_values(std::span<Queue> queues, const Additions& additions, Outcome& outcome) {
  Setter setter(additions, outcome);
  for_each_request(queues,
                   [&](const Request& request, const Queue& queue) { setter.run(request, queue); });
  setter.finish();
}

}  // namespace kiln::impl::language
