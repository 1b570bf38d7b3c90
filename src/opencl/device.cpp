#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "opencl/opencl.h"
#include "opencl/pocl_binary.h"
#include "opencl/process_state.h"

namespace strictgpu::opencl {
namespace {

Error failure(const Device& device, const char* call, Int status) {
  const bool memory = status == kMEM_OBJECT_ALLOCATION_FAILURE || status == kOUT_OF_RESOURCES ||
                      status == kOUT_OF_HOST_MEMORY || status == kINVALID_BUFFER_SIZE;
  Error error = device.error(
      memory ? ErrorKind::memory : ErrorKind::driver,
      std::string("the OpenCL driver's ") + call + " returned " + status_name(status) + ". " +
          (memory ? "It is out of memory, or a kernel went outside its buffers. Free gpu_vectors "
                    "with gpu_free(), or use less data."
                  : "Try another device; gpu_sitrep() gives the details for a bug report."));
  error.call = call;
  error.status = status;
  return error;
}

void check(const Device& device, const char* call, Int status) {
  if (status != 0) throw failure(device, call, status);
}

// PoCL aborts the process when it is asked for more.
void require_local_memory(const Device& device, Bits bytes, ErrorKind kind) {
  const Bits overhead =
      device.info.is_cpu() ? 0 : 16;  // a GPU's driver may count a little of its own
  if (bytes <= device.info.local_memory + overhead) return;
  throw device.error(kind, "the kernel needs " + std::to_string(bytes) +
                               " bytes of local memory, and the device has " +
                               std::to_string(device.info.local_memory) + ".");
}

// Calls a function that returns its status, or one that returns an object and stores the status.
#define STRICTGPU_CL(device, function, ...) check(device, #function, api().function(__VA_ARGS__))
#define STRICTGPU_CL_MAKE(device, function, ...)       \
  [&] {                                                \
    Int status = 0;                                    \
    auto* made = api().function(__VA_ARGS__, &status); \
    check(device, #function, status);                  \
    return made;                                       \
  }()

// Owns one reference to a driver object. Nothing can be done about a failed release.
template <typename Id>
class Owned {
 public:
  Owned(const Device& device, Id id, Int (*release)(Id))
      : id(id), device_(device), release_(release) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (device_.reachable()) release_(id);
  }

  const Id id;  // NOLINT(misc-misplaced-const)

 private:
  const Device& device_;
  Int (*release_)(Id);
};

class ClBuffer : public Buffer {
 public:
  ClBuffer(const Device& device, Context context, Bits flags, Size bytes)
      : Buffer(bytes),
        memory(device, STRICTGPU_CL_MAKE(device, clCreateBuffer, context, flags, bytes, nullptr),
               api().clReleaseMemObject) {}

  Owned<Mem> memory;
};

Mem memory_of(const Buffer& buffer) { return static_cast<const ClBuffer&>(buffer).memory.id; }

// A mapped CL_MEM_ALLOC_HOST_PTR buffer, which is how drivers hand out pinned memory.
class ClStaging : public Staging {
 public:
  ClStaging(const Device& device, Context context, CommandQueue queue, Size bytes)
      : device_(device),
        queue_(queue),
        buffer_(device, context, kMEM_READ_WRITE | kMEM_ALLOC_HOST_PTR, bytes),
        data_(STRICTGPU_CL_MAKE(device, clEnqueueMapBuffer, queue, buffer_.memory.id, 1,
                                kMAP_READ | kMAP_WRITE, 0, bytes, 0, nullptr, nullptr)) {}
  ~ClStaging() override {
    if (!device_.reachable()) return;
    api().clEnqueueUnmapMemObject(queue_, buffer_.memory.id, data_, 0, nullptr, nullptr);
    api().clFinish(queue_);
  }

  std::byte* data() const override { return static_cast<std::byte*>(data_); }
  std::optional<std::uint64_t> address() const override { return std::nullopt; }

 private:
  const Device& device_;
  CommandQueue queue_;
  ClBuffer buffer_;
  void* data_;
};

class ClProgram : public Program {
 public:
  ClProgram(const Device& device, ProgramId id) : program(device, id, api().clReleaseProgram) {}

  Owned<ProgramId> program;
  std::optional<Owned<KernelId>> kernel;
  Bits local_bytes = 0;          // of its own variables
  mutable std::mutex arguments;  // a kernel object holds one set of them
};

class ClQueue : public Queue {
 public:
  ClQueue(const Device& device, Context context, DeviceId id)
      : queue(device, STRICTGPU_CL_MAKE(device, clCreateCommandQueue, context, id, 0),
              api().clReleaseCommandQueue),
        device_(device) {}

  void write(const Buffer& to, Size offset, const std::byte* staged, Size bytes) override {
    STRICTGPU_CL(device_, clEnqueueWriteBuffer, queue.id, memory_of(to), 0, offset, bytes, staged,
                 0, nullptr, nullptr);
  }

  void read(const Buffer& from, Size offset, std::byte* staged, Size bytes) override {
    STRICTGPU_CL(device_, clEnqueueReadBuffer, queue.id, memory_of(from), 0, offset, bytes, staged,
                 0, nullptr, nullptr);
  }

  void copy(const Buffer& from, const Buffer& to, Size bytes) override {
    STRICTGPU_CL(device_, clEnqueueCopyBuffer, queue.id, memory_of(from), memory_of(to), 0, 0,
                 bytes, 0, nullptr, nullptr);
  }

  bool fill(const Buffer& to, std::uint8_t byte, Size bytes) override {
    // The loader would jump through a null entry of an older driver's table.
    if (api().clEnqueueFillBuffer == nullptr || device_.info.language < "1.2") return false;
    const Uint pattern = byte * 0x01010101U;
    STRICTGPU_CL(device_, clEnqueueFillBuffer, queue.id, memory_of(to), &pattern,
                 bytes % sizeof pattern == 0 ? sizeof pattern : 1, 0, bytes, 0, nullptr, nullptr);
    return true;
  }

  void launch(const Program& program, const std::vector<Argument>& arguments,
              const Range& range) override {
    const auto& compiled = static_cast<const ClProgram&>(program);
    KernelId kernel = compiled.kernel->id;
    const std::lock_guard lock(compiled.arguments);
    Bits local_bytes = compiled.local_bytes;
    for (Uint i = 0; i < arguments.size(); ++i) {
      if (arguments[i].kind == Argument::Kind::local) local_bytes += arguments[i].bytes;
      set_argument(kernel, i, arguments[i]);
    }
    require_local_memory(device_, local_bytes, ErrorKind::argument);
    if (range.first) {
      const Size group = range.costly && device_.info.is_cpu() ? kCostlyGroup : 256;
      launch_items(kernel, *range.first, range.global[0], std::min(group, program.max_group));
    } else {
      STRICTGPU_CL(device_, clEnqueueNDRangeKernel, queue.id, kernel, range.dimensions, nullptr,
                   range.global.data(), range.local[0] != 0 ? range.local.data() : nullptr, 0,
                   nullptr, nullptr);
    }
  }

  // In Mesa 22's rusticl, clFinish does not wait for commands that were flushed. A marker does.
  void flush() override {
    if (device_.info.platform == "rusticl") {
      Event marker = nullptr;
      STRICTGPU_CL(device_, clEnqueueMarker, queue.id, &marker);
      flushed_.emplace(device_, marker, api().clReleaseEvent);
    }
    STRICTGPU_CL(device_, clFlush, queue.id);
  }

  void finish() override {
    // In this order, since waiting for the marker flushes what was queued behind it.
    const Int finished = api().clFinish(queue.id);
    const Int waited = flushed_ ? api().clWaitForEvents(1, &flushed_->id) : 0;
    flushed_.reset();
    parts_.clear();
    check(device_, "clFinish", finished);
    check(device_, "clWaitForEvents", waited);
  }

  Owned<CommandQueue> queue;

 private:
  void set_argument(KernelId kernel, Uint index, const Argument& argument) {
    if (argument.kind == Argument::Kind::local) {
      STRICTGPU_CL(device_, clSetKernelArg, kernel, index, argument.bytes, nullptr);
    } else if (argument.kind == Argument::Kind::value) {
      const void* bits = &argument.bits;
      STRICTGPU_CL(device_, clSetKernelArg, kernel, index, argument.bytes,
                   argument.whole.empty() ? bits : argument.whole.data());
    } else {
      // The only address that OpenCL can be given is null.
      Mem memory = argument.buffer != nullptr ? memory_of(*argument.buffer) : nullptr;
      if (memory != nullptr && argument.bits != 0) {
        const std::array<Size, 2> region{argument.bits, argument.buffer->bytes - argument.bits};
        memory = STRICTGPU_CL_MAKE(device_, clCreateSubBuffer, memory, kMEM_READ_WRITE,
                                   kBUFFER_CREATE_TYPE_REGION, region.data());
        parts_.emplace_back(device_, memory, api().clReleaseMemObject);
      }
      STRICTGPU_CL(device_, clSetKernelArg, kernel, index, sizeof(void*), &memory);
    }
  }

  // Groups must divide a launch, and a prime count would leave only groups of one. So full groups
  // go first and the rest follows. PoCL builds once per group size, so a CPU sees only two.
  void launch_items(KernelId kernel, Size first, Size count, Size group) {
    const auto enqueue = [&](Size offset, Size items, const Size* local) {
      if (items == 0) return;
      STRICTGPU_CL(device_, clEnqueueNDRangeKernel, queue.id, kernel, 1,
                   offset != 0 ? &offset : nullptr, &items, local, 0, nullptr, nullptr);
    };
    const bool cpu = device_.info.is_cpu();
    const Size one = 1;
    const Size full = !cpu && count < 4096 ? 0 : count / group * group;
    enqueue(first, full, &group);
    enqueue(first + full, count - full, cpu ? &one : nullptr);
  }

  const Device& device_;
  std::optional<Owned<Event>> flushed_;
  std::deque<Owned<Mem>> parts_;  // sub-buffers that queued kernels use
};

class ClDevice : public Device {
 public:
  ClDevice(DeviceInfo info, PlatformId platform, DeviceId id)
      : Device(std::move(info)), platform_(platform), id_(id) {}

  std::unique_ptr<Buffer> allocate(Size bytes) override {
    auto buffer = std::make_unique<ClBuffer>(*this, context(), kMEM_READ_WRITE, bytes);
    // Drivers allocate lazily. A write makes a lack of memory show here, where it can be cured.
    static const std::uint8_t zero = 0;
    const std::lock_guard lock(mutex_);
    STRICTGPU_CL(*this, clEnqueueWriteBuffer, own_queue_, buffer->memory.id, 1, 0, 1, &zero, 0,
                 nullptr, nullptr);
    STRICTGPU_CL(*this, clFinish, own_queue_);
    return buffer;
  }

  std::unique_ptr<Staging> stage(Size bytes) override {
    Context made = context();
    const std::lock_guard lock(mutex_);
    return std::make_unique<ClStaging>(*this, made, own_queue_, bytes);
  }

  std::unique_ptr<Queue> make_queue() override {
    return std::make_unique<ClQueue>(*this, context(), id_);
  }

  std::vector<std::string> flags(const Build& build) const override {
    std::vector<std::string> flags;
    // The option is from OpenCL C 1.2, and NVIDIA's driver refuses it beside an older language.
    const bool older = std::any_of(build.options.begin(), build.options.end(), [](const auto& one) {
      return one == "-cl-std=CL1.0" || one == "-cl-std=CL1.1";
    });
    if (info.exact_divide && info.language >= "1.2" && !older) {
      flags.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
    }
    if (info.cuts_loops()) flags.emplace_back("-DSG_CUTS_LOOPS");
    if (build.trusted && info.cuts_loops()) flags.emplace_back("-DSG_LLVMPIPE");
    if (!info.fma) flags.emplace_back("-DSG_NO_FMA");
    if (build.most_registers() > 0 && info.platform == "NVIDIA CUDA") {
      flags.emplace_back("-cl-nv-maxrregcount=" + std::to_string(build.most_registers()));
    }
    flags.insert(flags.end(), build.options.begin(), build.options.end());
    return flags;
  }

  std::unique_ptr<Program> compile(const Build& build, std::string& image) override {
    const ProcessState state;
    const char* text = build.text.c_str();
    auto program = finish_build(
        build, STRICTGPU_CL_MAKE(*this, clCreateProgramWithSource, context(), 1, &text, nullptr));
    // PoCL compiles the kernel a second time to give its binary, which adds seconds to a long
    // program's first call. Those are left to PoCL's own cache.
    constexpr std::size_t kLongProgram = 40000;
    const bool costly = is_pocl() && build.text.size() > kLongProgram;
    if (build.stored && !costly) image = binary_of(program->program.id);
    return program;
  }

  std::unique_ptr<Program> load(const Build& build, const std::string& image) override {
    const ProcessState state;
    const auto* bytes = reinterpret_cast<const unsigned char*>(image.data());
    const Size size = image.size();
    return finish_build(build, STRICTGPU_CL_MAKE(*this, clCreateProgramWithBinary, context(), 1,
                                                 &id_, &size, &bytes, nullptr));
  }

 private:
  bool is_pocl() const { return info.platform == "Portable Computing Language"; }

  // The context and the device's own queue last as long as the process.
  Context context() {
    const std::lock_guard lock(mutex_);
    if (own_queue_ != nullptr) return context_;
    const ProcessState state;
    const std::array<std::intptr_t, 3> properties{kCONTEXT_PLATFORM,
                                                  reinterpret_cast<std::intptr_t>(platform_), 0};
    if (context_ == nullptr) {
      context_ =
          STRICTGPU_CL_MAKE(*this, clCreateContext, properties.data(), 1, &id_, nullptr, nullptr);
    }
    own_queue_ = STRICTGPU_CL_MAKE(*this, clCreateCommandQueue, context_, id_, 0);
    return context_;
  }

  std::unique_ptr<ClProgram> finish_build(const Build& build, ProgramId id) {
    auto program = std::make_unique<ClProgram>(*this, id);
    std::string options;
    for (const std::string& flag : flags(build)) options += (options.empty() ? "" : " ") + flag;
    const Int built = [&] {
      const QuietConsole quiet;
      return api().clBuildProgram(id, 1, &id_, options.c_str(), nullptr, nullptr);
    }();
    if (built == kBUILD_PROGRAM_FAILURE || built == kINVALID_BUILD_OPTIONS) {
      Error refusal = error(ErrorKind::build, "clBuildProgram returned " + status_name(built));
      refusal.call = "clBuildProgram";
      refusal.status = built;
      refusal.log = log_of(id);
      throw Error(refusal);
    }
    check(*this, "clBuildProgram", built);
    KernelId kernel = STRICTGPU_CL_MAKE(*this, clCreateKernel, id, build.entry.c_str());
    program->kernel.emplace(*this, kernel, api().clReleaseKernel);
    STRICTGPU_CL(*this, clGetKernelWorkGroupInfo, kernel, id_, kKERNEL_WORK_GROUP_SIZE,
                 sizeof(Size), &program->max_group, nullptr);
    STRICTGPU_CL(*this, clGetKernelWorkGroupInfo, kernel, id_, kKERNEL_COMPILE_WORK_GROUP_SIZE,
                 sizeof program->fixed_group, program->fixed_group.data(), nullptr);
    // Asked before any argument is set, since later answers count those too.
    STRICTGPU_CL(*this, clGetKernelWorkGroupInfo, kernel, id_, kKERNEL_LOCAL_MEM_SIZE, sizeof(Bits),
                 &program->local_bytes, nullptr);
    // Mesa 22 counts every variable twice.
    if (info.platform == "rusticl" && info.driver.rfind("22.", 0) == 0) program->local_bytes /= 2;
    if (!build.trusted && program->local_bytes == 0 && is_pocl() && info.driver < "7" &&
        info.driver >= "4") {
      program->local_bytes = pocl_local_bytes(binary_of(id), build.entry);
    }
    require_local_memory(*this, program->local_bytes, ErrorKind::unsupported);
    return program;
  }

  std::string log_of(ProgramId id) const {
    const auto query = api().clGetProgramBuildInfo;
    Size size = 0;
    if (query(id, id_, kPROGRAM_BUILD_LOG, 0, nullptr, &size) != 0) return {};
    std::string log(size + 1, '\0');
    if (query(id, id_, kPROGRAM_BUILD_LOG, size, log.data(), nullptr) != 0) return {};
    return log.erase(log.find('\0'));
  }

  // Empty if the driver will not give it: the program is then just not cached.
  static std::string binary_of(ProgramId id) {
    Size size = 0;
    if (api().clGetProgramInfo(id, kPROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != 0) {
      return {};
    }
    std::string image(size, '\0');
    char* data = image.data();
    if (size == 0 ||
        api().clGetProgramInfo(id, kPROGRAM_BINARIES, sizeof data, &data, nullptr) != 0) {
      return {};
    }
    return image;
  }

  PlatformId platform_;
  DeviceId id_;
  std::mutex mutex_;
  Context context_ = nullptr;
  CommandQueue own_queue_ = nullptr;
};

}  // namespace

Device* make_device(DeviceInfo info, PlatformId platform, DeviceId id) {
  return new ClDevice(std::move(info), platform, id);
}

}  // namespace strictgpu::opencl
