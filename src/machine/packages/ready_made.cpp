#include "machine/packages/ready_made.hpp"

#include <atomic>
#include <boost/filesystem/directory.hpp>
#include <future>
#include <thread>

#include "machine/packages/archive.hpp"
#include "machine/system/stamps.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

KernelContents survey_archive(const fs::path& archive) {
  ContentsBuilder builder(archive.string());
  bool is_for_debuggers = false;
  const std::string version = read_archive(archive, [&](const ArchivedFile& file) {
    // Such a package unpacks to gigabytes, and has no kernel to boot.
    is_for_debuggers = file.path.starts_with("usr/lib/debug/") && builder.contents().release.empty();
    builder.add(file.path, file.size, [&] { return whole_of(file.bytes); });
    return !is_for_debuggers;
  });
  KernelContents contents = builder.contents();
  contents.version = version;
  contents.digest = contents.release.empty() ? "" : stamp_of(archive).digest;
  return contents;
}

/// Each file by the path that it would have in a tarball.
std::map<std::string, fs::path> as_packed(const LooseKernel& kernel) {
  std::map<std::string, fs::path> files{{"boot/vmlinuz-" + kernel.release, kernel.image}};
  if (!kernel.kconfig.empty()) {
    files["boot/config-" + kernel.release] = kernel.kconfig;
  }
  for (const auto& [name, file] : kernel.modules) {
    const std::string path = fmt::format("lib/modules/{}/{}", kernel.release, name);
    if (classify_package_file(path).kind == PackageFile::Kind::in_modules) {
      files[path] = file;
    }
  }
  return files;
}

/// depmod may write its tables anew at any time.
std::string digest_of_loose(const std::map<std::string, fs::path>& files) {
  std::string parts;
  for (const auto& [path, file] : files) {
    if (!file.filename().string().starts_with("modules.")) {
      parts += path + stamp_of(file).digest;
    }
  }
  return digest(parts);
}

InputError changed_since_start(const ReadyMade& kernel) {
  return InputError("{} has changed since the run was started",
                    join(kernel.paths, " or ") + (kernel.modules.empty() ? "" : " or " + kernel.modules));
}

void unpack_packages(const ReadyMade& kernel, const fs::path& tree) {
  std::vector<FileStamp> stamps;
  std::string digests;
  for (const auto& path : kernel.paths) {
    digests += stamps.emplace_back(stamp_of(path)).digest;
  }
  if (digest(digests) != kernel.digest) {
    throw changed_since_start(kernel);
  }
  for (const auto& path : kernel.paths) {
    unpack_archive(path, tree);
  }
  if (std::ranges::any_of(stamps, has_changed)) {
    throw changed_since_start(kernel);
  }
}

void copy_loose_kernel(const ReadyMade& kernel, const fs::path& tree) {
  const LooseKernel loose = kernel.packaging == Packaging::build_tree
                                ? kernel_in_build_tree(kernel.paths.at(0))
                                : kernel_with_modules(kernel.paths.at(0), kernel.modules);
  auto files = as_packed(loose);
  for (auto& [path, file] : files) {
    write_unpacked_file(tree / path, stream_of_file(file));
    file = tree / path;
  }
  // The copies are what will boot, whatever a `make` does to the originals meanwhile.
  if (digest_of_loose(files) != kernel.digest) {
    throw changed_since_start(kernel);
  }
  if (!loose.module_order.empty()) {
    write_file(tree / "lib/modules" / loose.release / "modules.order", loose.module_order);
  }
}

void move_into(const fs::path& file, const fs::path& place) {
  if (!is_present(place.parent_path())) {
    make_directory(place.parent_path());
  }
  fs::rename(file, place);
}

/// Moves what is needed of an unpacked tree to where the installer looks for it.
void take_kernel(const std::string& name, const fs::path& tree, const fs::path& directory) {
  Strings paths;
  ContentsBuilder builder(name);
  for (const auto& entry : fs::recursive_directory_iterator(tree)) {
    if (fs::is_regular_file(entry.path())) {
      paths.push_back(entry.path().lexically_relative(tree).string());
      builder.add(paths.back(), size_of(entry.path()), [&] { return read_file(entry.path()); });
    }
  }
  const KernelContents& contents = builder.contents();
  for (const auto& path : paths) {
    const PackageFile file = classify_package_file(path);
    if (path == contents.image) {
      move_into(tree / path, directory / "vmlinuz");
    } else if (file.kind == PackageFile::Kind::kconfig) {
      move_into(tree / path, directory / "config");
    } else if (file.kind == PackageFile::Kind::in_modules && file.release == contents.release) {
      move_into(tree / path, directory / "modules" / file.among_modules);
    }
  }
  write_file(directory / "release", contents.release + "\n");
}

}  // namespace

std::vector<KernelContents> survey_archives(const std::vector<fs::path>& archives) {
  constexpr unsigned most_workers = 16;
  std::vector<std::packaged_task<KernelContents()>> surveys;
  surveys.reserve(archives.size());
  for (const auto& archive : archives) {
    surveys.emplace_back([&archive] { return survey_archive(archive); });
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::clamp(std::thread::hardware_concurrency(), 1U, most_workers));
  for (auto& worker : workers) {
    worker = std::jthread([&] {
      for (std::size_t index = next++; index < surveys.size(); index = next++) {
        surveys[index]();
      }
    });
  }
  workers.clear();
  std::vector<KernelContents> contents;
  std::ranges::transform(surveys, std::back_inserter(contents),
                         [](auto& survey) { return survey.get_future().get(); });
  return contents;
}

KernelContents survey_loose_kernel(const LooseKernel& kernel, const fs::path& path) {
  const auto files = as_packed(kernel);
  ContentsBuilder builder(path.string());
  for (const auto& file : files) {
    builder.add(file.first, size_of(file.second), [&] { return read_file(file.second); });
  }
  KernelContents contents = builder.contents();
  if (contents.image.empty()) {
    throw InputError("{} is empty. Build it again.", kernel.image.string());
  }
  contents.digest = digest_of_loose(files);
  return contents;
}

void unpack_kernel(const ReadyMade& kernel, const fs::path& directory) {
  Strings needed = kernel.paths;
  if (!kernel.modules.empty()) {
    needed.push_back(kernel.modules);
  }
  for (const auto& path : needed) {
    if (!is_present(path)) {
      throw InputError("{} is gone since the run was started", path);
    }
  }
  const fs::path tree = directory / "unpacked";
  make_directory(tree);
  if (kernel.packaging == Packaging::archives) {
    unpack_packages(kernel, tree);
  } else {
    copy_loose_kernel(kernel, tree);
  }
  take_kernel(kernel.paths.at(0), tree, directory);
  remove_tree(tree);
  // Without this the installer runs depmod. Tables that came along may know only some of the modules.
  remove_file(directory / "modules/modules.dep.bin");
}

}  // namespace bootsift
