// Any web page in the user's browser can send requests to the loopback address, so each must pass
// three checks. Its path starts with this run's secret. Its Host is this address, which stops a
// site whose name has been pointed here. And its Origin, if it has one, is this page's own.

#include "editor/server.hpp"

#include <random>

#include <fmt/core.h>
#include <httplib.h>

#include "editor/page.hpp"

namespace kiln::editor {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t most_request_bytes = 4 << 20;
constexpr int deepest_question = 16;

enum Status : std::uint16_t {
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  gone = 410,
  length_required = 411,
  too_large = 413,
  refused = 422,
  failed = 500
};

std::string new_secret() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

/// It takes as long wherever the two differ.
bool starts_with_secretly(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int differences = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) differences |= text[i] ^ secret[i];
  return differences == 0;
}

/// Sent this way, it is not compressed, which on the loopback would only cost time.
void send(httplib::Response& response, Parcel parcel, const char* type) {
  std::size_t length = 0;
  for (const std::string_view piece : parcel.pieces()) length += piece.size();
  response.set_content_provider(
      length, type,
      [parcel = std::move(parcel)](std::size_t /*offset*/, std::size_t /*length*/,
                                   httplib::DataSink& sink) {
        return std::ranges::all_of(parcel.pieces(), [&](std::string_view piece) {
          return piece.empty() || sink.write(piece.data(), piece.size());
        });
      });
}

void send_error(httplib::Response& response, Status status, const std::string& message) {
  response.status = status;
  send(response, Parcel(text_of({{"message", message}})), "application/json");
}

Json parse_question(const std::string& text) {
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest_question) throw Error(ErrorCode::limit_exceeded, "it is nested too deeply");
    return true;
  });
}

}  // namespace

struct Server::State {
  explicit State(Session& served) : session(served) {}

  /// It runs before the body is read.
  bool turns_away(const httplib::Request& request, httplib::Response& response) const {
    const auto refuse = [&](Status status, const char* message) {
      send_error(response, status, message);
      return true;
    };
    const std::string host = request.get_header_value("Host");
    const std::string suffix = port == 80 ? "" : fmt::format(":{}", port);
    if (host != loopback + suffix && host != "localhost" + suffix)
      return refuse(forbidden, "the editor answers only to its own address");
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
      return refuse(forbidden, "the editor answers only to its own page");
    if (!starts_with_secretly(request.path, root))
      return refuse(forbidden, "open the whole address that kiln printed");
    // With these, the size of a request or of its answer would not be what it says.
    for (const char* header : {"Transfer-Encoding", "Content-Encoding", "Range"}) {
      if (request.has_header(header)) return refuse(bad_request, "that header is not supported");
    }
    if (request.method != "GET" && !request.has_header("Content-Length"))
      return refuse(length_required, "a question needs its length");
    if (request.get_header_value<std::uint64_t>("Content-Length") > most_request_bytes)
      return refuse(too_large, "a question may have at most 4 MB");
    return false;
  }

  static void serve_file(const httplib::Request& request, httplib::Response& response) {
    const std::string name =
        request.matches[1].length() > 0 ? request.matches[1].str() : "index.html";
    const std::span<const PageFile> files = page_files();
    const auto file = std::ranges::find(files, name, &PageFile::name);
    if (file == files.end()) return send_error(response, not_found, "there is no such file");
    send(response, Parcel(std::string(file->bytes)), std::string(file->type).c_str());
  }

  void answer(const httplib::Request& request, httplib::Response& response) const {
    try {
      send(response, session.answer(request.matches[1], parse_question(request.body)),
           "application/octet-stream");
    } catch (const Error& error) {
      send_error(response, error.code() == ErrorCode::stale_handle ? gone : refused, error.what());
    } catch (const Json::exception& error) {
      send_error(response, bad_request, error.what());
    } catch (const std::exception& error) {
      send_error(response, failed, error.what());
    }
  }

  void configure() {
    // The page's libraries set styles, but it runs only its own script and reaches only this
    // server.
    http.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
          "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Referrer-Policy", "same-origin"},
         {"Cache-Control", "no-store"}});
    // The library's default would let a second program share the port.
    http.set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    http.set_tcp_nodelay(true);
    http.set_payload_max_length(most_request_bytes);
    http.set_keep_alive_max_count(100'000);
    http.set_keep_alive_timeout(1);                                    // Stopping waits this long.
    http.new_task_queue = [] { return new httplib::ThreadPool(32); };  // One for each connection.

    using Handled = httplib::Server::HandlerResponse;
    http.set_pre_routing_handler([this](const auto& request, auto& response) {
      return turns_away(request, response) ? Handled::Handled : Handled::Unhandled;
    });
    http.Get(root + "([a-z.]*)", serve_file);
    http.Post(root + "api/([a-z]+)",
              [this](const httplib::Request& request, httplib::Response& response) {
                answer(request, response);
              });
  }

  Session& session;
  const std::string root = '/' + new_secret() + '/';
  int port = 0;
  httplib::Server http;
  std::thread listener;
};

Server::Server(Session& session, int port) : state_(std::make_unique<State>(session)) {
  httplib::Server& http = state_->http;
  state_->configure();
  state_->port = port == 0 ? http.bind_to_any_port(loopback) : port;
  if (state_->port < 0 || (port != 0 && !http.bind_to_port(loopback, port)))
    throw Error(ErrorCode::io, fmt::format("cannot listen on port {}; it may be in use", port));
  state_->listener = std::thread([&http] { http.listen_after_bind(); });
  while (!http.is_running()) std::this_thread::yield();  // Until then, `stop` would be missed.
}

Server::~Server() {
  state_->http.stop();
  state_->listener.join();
}

std::string Server::address() const {
  return fmt::format("http://{}:{}{}", loopback, state_->port, state_->root);
}

}  // namespace kiln::editor
