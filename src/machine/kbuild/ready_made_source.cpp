#include "machine/kbuild/kernel_source.hpp"
#include "machine/packages/ready_made.hpp"

namespace bootsift {
namespace {

class ReadyMadeSource final : public KernelSource {
 public:
  ReadyMadeSource(Origin origin, ReadyMade kernel, BuildLog& log)
      : origin_(std::move(origin)), kernel_(std::move(kernel)), log_(log) {}

  std::string key() override { return kernel_.digest; }

  void fill(const fs::path& directory, const std::string& /*localversion*/) override {
    log_.note("unpacking " + join(kernel_.paths, ", "));
    try {
      unpack_kernel(kernel_, directory);
    } catch (const InputError& error) {
      throw BuildFault(BuildBlame::mismatch, "{}", error.what());
    }
  }

  std::string identity(const fs::path& /*directory*/) override { return kernel_.digest; }

  [[nodiscard]] Origin setting_for_post() const override { return origin_; }

 private:
  Origin origin_;
  ReadyMade kernel_;
  BuildLog& log_;
};

}  // namespace

std::unique_ptr<KernelSource> ready_made_source(const StoredPlan& plan, const ReadyMade& kernel,
                                                BuildLog& log) {
  return std::make_unique<ReadyMadeSource>(plan.origin, kernel, log);
}

}  // namespace bootsift
