// The only file that includes Boost.Process, which is slow to compile.
#include "builder/run_program.hpp"

#include <memory>
#include <system_error>

// Boost.Process uses these without including them.
#include <boost/system/error_code.hpp>
#include <boost/version.hpp>
#ifdef _WIN32
#include <windows.h>

#include <boost/winapi/handle_info.hpp>
#endif

// Version 2 of Boost.Process is not header-only. Boost 1.86 moved version 1 into a folder of its own.
#define BOOST_PROCESS_VERSION 1
#define BOOST_PROCESS_USE_STD_FS
#define BOOST_POSIX_HAS_VFORK 1  // glibc has it, though POSIX 2008 dropped it
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/cmd.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/io.hpp>
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/cmd.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#endif

#include "builder/files.hpp"
#include "builder/process.hpp"

namespace forcelink::builder {
namespace bp = boost::process;
namespace fs = std::filesystem;
namespace {

#ifdef _WIN32

/// Quotes an argument so that a C program reads it back unchanged: backslashes count only before a quote.
/// Boost's own quoting drops empty arguments and mangles those backslashes.
std::wstring quote(const std::wstring& argument) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t c : argument) {
    if (c == L'"') text.append(backslashes + 1, L'\\');
    backslashes = c == L'\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, L'\\') + L'"';
}

bp::child spawn(const fs::path& program, const std::vector<std::string>& arguments, const fs::path& log) {
  std::wstring line = quote(fs::absolute(program));
  for (const std::string& argument : arguments) line += L' ' + quote(utf8_path(argument));

  // The child inherits its log alone. A handle of another thread would keep that thread's file locked.
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> storage(size);
  const auto list = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
  if (!InitializeProcThreadAttributeList(list, 1, 0, &size)) bp::extend::throw_last_error();
  const std::unique_ptr<_PROC_THREAD_ATTRIBUTE_LIST, decltype(&DeleteProcThreadAttributeList)> list_owner(
      list, DeleteProcThreadAttributeList);
  const auto inherit_only_log = [list](auto& executor) {
    if (!UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                   &executor.startup_info.hStdOutput, sizeof(HANDLE), nullptr, nullptr))
      bp::extend::throw_last_error();
    executor.set_startup_info_ex();
    executor.startup_info_ex.lpAttributeList = list;
  };
  return bp::child(bp::cmd = line, (bp::std_out & bp::std_err) > log, bp::extend::on_setup(inherit_only_log));
}

#else

// Unlike fork, vfork copies no page tables and runs none of the host program's fork handlers.
bp::child spawn(const fs::path& program, const std::vector<std::string>& arguments, const fs::path& log) {
  return bp::child(bp::exe = program.string(), bp::args = arguments, (bp::std_out & bp::std_err) > log,
                   bp::posix::use_vfork);
}

#endif

}  // namespace

bool run_program(const std::vector<std::string>& command, const fs::path& log) try {
  const std::optional<fs::path> program = find_program(command[0]);
  if (!program) throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory));
  bp::child child = spawn(*program, {command.begin() + 1, command.end()}, log);
  child.wait();
  return child.native_exit_code() == 0;
} catch (const std::system_error& error) {
  throw std::system_error(error.code(), "cannot run " + command[0]);
}

}  // namespace forcelink::builder
