# Each folder names the others whose headers it includes, and the libraries that it links.
# tests/cli/test_layout.py holds the source to exactly this.

embed_files(bootsift_embedded grub/* hooks/bootsift* kbuild/* presets/*.toml web/*)

# Decisions: no I/O, and nothing from the other wings.
add_folder(core/base
  LINKS PkgConfig::re2 bootsift_embedded)
add_folder(core/kernel
  USES core/base
  LINKS ZLIB::ZLIB)
add_folder(core/model
  USES core/base core/kernel)
add_folder(core/metrics
  USES core/base core/model)
add_folder(core/stats
  USES core/base core/model)
add_folder(core/search
  USES core/base core/model core/stats)
add_folder(core/state
  USES core/base core/kernel core/model core/search core/stats
  LINKS nlohmann_json::nlohmann_json)

# All I/O but the store and the terminal. Uses core only.
add_folder(machine/system
  USES core/base core/kernel core/model
  LINKS Boost::filesystem Threads::Threads ZLIB::ZLIB)
add_folder(machine/probes
  USES core/base core/kernel core/model machine/system
  LINKS Boost::filesystem)
add_folder(machine/profile
  USES core/base core/model machine/probes machine/system
  LINKS Boost::filesystem)
add_folder(machine/workloads
  USES core/base machine/system
  LINKS Boost::filesystem)
add_folder(machine/plan
  USES core/base core/kernel core/model machine/system machine/workloads
  LINKS Boost::filesystem tomlplusplus::tomlplusplus)
add_folder(machine/bench
  USES core/base core/metrics core/model core/stats machine/plan machine/probes machine/system
  LINKS Boost::filesystem Threads::Threads)
add_folder(machine/packages
  USES core/base core/kernel machine/system
  LINKS Boost::filesystem PkgConfig::archive Threads::Threads ZLIB::ZLIB)
add_folder(machine/kbuild
  USES core/base core/kernel core/model machine/packages machine/plan machine/system
  LINKS Boost::filesystem PkgConfig::git2 Threads::Threads)
add_folder(machine/loaders
  USES core/base core/kernel core/model machine/plan machine/system
  LINKS Boost::filesystem)
add_folder(machine/boot
  USES core/base core/kernel core/model machine/loaders machine/plan machine/system
  LINKS Boost::filesystem)
add_folder(machine/adopt
  USES core/base core/kernel machine/loaders machine/system
  LINKS Boost::filesystem)

# Results to and from text: no I/O. Uses core only.
add_folder(report/analysis
  USES core/base core/kernel core/model core/stats)
add_folder(report/sections
  USES core/kernel core/stats report/analysis)
add_folder(report/writers
  USES core/base core/stats report/analysis report/sections
  LINKS nlohmann_json::nlohmann_json PkgConfig::utf8proc pugixml::pugixml)
target_include_directories(bootsift_report_writers SYSTEM PRIVATE ${mustache_headers})
add_folder(report/readers
  USES core/base core/metrics core/model core/stats report/analysis report/writers
  LINKS ${csv_library} nlohmann_json::nlohmann_json pugixml::pugixml)
add_folder(report/progress
  USES core/search core/state core/stats report/analysis
  LINKS nlohmann_json::nlohmann_json)

# One run, from its check to its tidying. Uses machine and core.
add_folder(run/store
  USES core/base core/model core/state machine/system
  LINKS Boost::filesystem PkgConfig::sqlite)
add_folder(run/check
  USES core/base core/kernel core/model core/search core/state machine/bench machine/boot machine/kbuild
       machine/loaders machine/packages machine/plan machine/probes machine/profile machine/system run/store
  LINKS Boost::filesystem)
add_folder(run/queue
  USES core/base core/kernel core/model core/search core/state machine/adopt machine/bench machine/boot
       machine/kbuild machine/loaders machine/plan machine/probes machine/profile machine/system run/check
       run/store
  LINKS Boost::filesystem)

# The only code that prints, or picks an exit status.
add_folder(cli
  USES core/base core/kernel core/model core/state machine/adopt machine/boot machine/kbuild machine/loaders
       machine/plan machine/probes machine/system machine/workloads report/analysis report/progress
       report/readers report/writers run/check run/queue run/store
  LINKS Boost::filesystem cxxopts::cxxopts)
target_compile_definitions(bootsift_cli PRIVATE BOOTSIFT_VERSION="${PROJECT_VERSION}")

add_executable(bootsift main.cpp)
set_target_properties(bootsift PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(bootsift PRIVATE bootsift_cli)
