#pragma once

#include <memory>
#include <string>

#include "editor/session.hpp"

namespace kiln::editor {

/// Serves the page and its questions on the loopback address, for as long as it lives.
class Server {
 public:
  /// Port 0 is any that is free. Throws `io`.
  Server(Session& session, int port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// With the secret that every request needs.
  std::string address() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::editor
