// Correct ways to own a handle in C++.
// RUN: mpilint check %s -- %mpi_flags | count 0
#include <functional>
#include <memory>
#include <mpi.h>
#include <vector>

static std::vector<std::function<void()>> hooks;

static MPI_Datatype freedByAHook() {
  static MPI_Datatype cached = [] {
    MPI_Datatype made;
    MPI_Type_contiguous(2, MPI_INT, &made);
    return made;
  }();
  hooks.push_back([] { MPI_Type_free(&cached); });
  return cached;
}

struct Resource {
  virtual ~Resource() = default;
};

class Adopter : public Resource {
public:
  explicit Adopter(MPI_Comm comm) : comm(comm) {}
  ~Adopter() override {
    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized)
      MPI_Comm_free(&comm);
  }

private:
  MPI_Comm comm;
};

struct Deleter {
  void operator()(MPI_Info *info) const {
    MPI_Info_free(info);
    delete info;
  }
};

static void work() {
  MPI_Comm first, second;
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  MPI_Comm_dup(MPI_COMM_WORLD, &second);
  Resource *raw = new Adopter(first);
  std::shared_ptr<Resource> shared = std::make_shared<Adopter>(second);
  std::unique_ptr<MPI_Info, Deleter> info(new MPI_Info);
  MPI_Info_create(info.get());
  freedByAHook();
  delete raw;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  work();
  for (auto &hook : hooks)
    hook();
  MPI_Finalize();
}
