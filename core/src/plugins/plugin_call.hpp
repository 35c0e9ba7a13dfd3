#pragma once

#include <string>

namespace forcelink {

/// A guard around a call into a plugin. While it lives, running_plugin() gives `label` on this thread.
class PluginCall {
 public:
  explicit PluginCall(const std::string& label);
  explicit PluginCall(std::string&& label) = delete;
  PluginCall(const PluginCall&) = delete;
  PluginCall& operator=(const PluginCall&) = delete;
  ~PluginCall() { *slot_ = nullptr; }

 private:
  const char** slot_;
};

}  // namespace forcelink
