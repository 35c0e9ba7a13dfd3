#pragma once

namespace forcelink::cli {

/// Does what the arguments ask. Bad ones are an InputError.
void execute(int argc, const char* const* argv);

}  // namespace forcelink::cli
