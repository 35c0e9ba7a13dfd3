#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <cerrno>
#include <new>
#include <string_view>

#include "os/os.hpp"

namespace forcelink::os {
namespace fs = std::filesystem;
namespace {

std::error_code error_unless(bool succeeded) { return {succeeded ? 0 : errno, std::generic_category()}; }

int open_to_write(const fs::path& file, int flags) {
  return _wopen(file.c_str(), _O_WRONLY | _O_BINARY | _O_NOINHERIT | flags, _S_IREAD | _S_IWRITE);
}

}  // namespace

double physical_memory() {
  MEMORYSTATUSEX status{sizeof status};
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullTotalPhys);
}

// The mask has the cores of one processor group, which are at most 64.
std::vector<int> allowed_cores() {
  DWORD_PTR of_rank = 0, of_system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &of_rank, &of_system);
  std::vector<int> cores;
  for (int core = 0; core < 64; ++core) {
    if ((of_rank >> core & 1) != 0) cores.push_back(core);
  }
  return cores.empty() ? std::vector{0} : cores;
}

std::string host_name() {
  char name[MAX_COMPUTERNAME_LENGTH + 1] = {};
  DWORD size = sizeof name;
  GetComputerNameA(name, &size);
  return name;
}

unsigned fork_depth() { return 0; }

void with_signal_stack(const std::function<void()>& work) {
  ULONG bytes = 1 << 16;
  SetThreadStackGuarantee(&bytes);
  work();
}

// MinGW's g++ 12 frees a thread_local's memory before it runs the destructor.
std::string& thread_text() {
  static const struct Slot {
    DWORD index = FlsAlloc([](void* text) { delete static_cast<std::string*>(text); });
    ~Slot() { FlsFree(index); }
  } slot;
  if (void* const known = FlsGetValue(slot.index)) return *static_cast<std::string*>(known);
  auto text = std::make_unique<std::string>();
  if (!FlsSetValue(slot.index, text.get())) throw std::bad_alloc();
  return *text.release();
}

// The full name of a device, such as NUL, is \\.\NUL.
bool is_stream(const fs::path& file) {
  wchar_t name[MAX_PATH] = {};
  GetFullPathNameW(file.c_str(), MAX_PATH, name, nullptr);
  return std::wstring_view(name).starts_with(LR"(\\.\)");
}

bool names_closed_descriptor(const fs::path& /*file*/) { return false; }

std::FILE* open_output(const fs::path& file, bool appends) {
  const int descriptor =
      open_to_write(file, is_stream(file) ? 0 : _O_CREAT | (appends ? _O_APPEND : _O_TRUNC));
  if (descriptor < 0) return nullptr;
  std::FILE* const stream = _fdopen(descriptor, appends ? "ab" : "wb");
  if (stream == nullptr) _close(descriptor);
  return stream;
}

std::error_code try_writing(const fs::path& file, bool is_new) {
  const int descriptor = open_to_write(file, is_new ? _O_CREAT | _O_EXCL : 0);
  if (descriptor >= 0) _close(descriptor);
  return error_unless(descriptor >= 0);
}

// _waccess() does not look at a folder's access list.
std::error_code try_adding_to(const fs::path& folder) {
  const HANDLE handle =
      CreateFileW(folder.c_str(), FILE_ADD_FILE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (handle != INVALID_HANDLE_VALUE) {
    CloseHandle(handle);
  } else if (GetLastError() == ERROR_ACCESS_DENIED) {
    return std::make_error_code(std::errc::permission_denied);
  }
  return {};
}

// A file that the C library has opened can be neither removed nor replaced.
std::optional<std::uint64_t> file_identity(const fs::path& file) {
  std::error_code missing;
  return fs::exists(file, missing) ? std::optional<std::uint64_t>(0) : std::nullopt;
}

std::error_code sync(const fs::path& file) {
  const int descriptor = open_to_write(file, 0);
  const std::error_code error = error_unless(descriptor >= 0 && _commit(descriptor) == 0);
  if (descriptor >= 0) _close(descriptor);
  return error;
}

std::optional<Lock> try_lock(const fs::path& file) {
  constexpr DWORD shared_with_nobody = 0;
  const HANDLE handle = CreateFileW(file.c_str(), GENERIC_WRITE, shared_with_nobody, nullptr, OPEN_ALWAYS,
                                    FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
  if (handle != INVALID_HANDLE_VALUE) return Lock(handle, CloseHandle);
  if (GetLastError() == ERROR_SHARING_VIOLATION) return std::nullopt;
  return Lock();
}

}  // namespace forcelink::os
