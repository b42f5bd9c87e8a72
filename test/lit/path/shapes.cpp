// Many small shapes of code. Each wrong_ function has a defect; no other has.
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX | %findings %s
#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mpi.h>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

void check(int n) {
  if (n < 0)
    throw std::runtime_error("neg");
}

void wrong_throw_after_strings(int n) {
  MPI_Comm c;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'c' is not freed
  MPI_Comm_dup(MPI_COMM_WORLD, &c);
  std::string s = "a" + std::to_string(n);
  std::cout << s;
  if (s.size() > 3)
    throw std::runtime_error(s);
  MPI_Comm_free(&c);
}

void wrong_throw_in_callee(int n) {
  MPI_Comm c;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'c' is not freed
  MPI_Comm_dup(MPI_COMM_WORLD, &c);
  check(n);
  MPI_Comm_free(&c);
}

struct Throws {
  MPI_Comm c;
  Throws(int n) {
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'c' is not freed
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
    if (n < 0)
      throw 1;
  }
  ~Throws() {
    MPI_Comm_free(&c);
  }
};
void wrong_throw_in_constructor(int n) {
  Throws a(n);
}

void wrong_standard_array(bool s) {
  std::array<MPI_Request, 2> r;
  // CHECK: :[[@LINE+1]]:3: warning: request 'r[0]' is not completed
  MPI_Ibarrier(MPI_COMM_WORLD, &r[0]);
  // CHECK: :[[@LINE+1]]:3: warning: request 'r[1]' is not completed
  MPI_Ibarrier(MPI_COMM_WORLD, &r[1]);
  if (s)
    return;
  MPI_Waitall(2, r.data(), MPI_STATUSES_IGNORE);
}

void quiet_standard_array(bool s) {
  std::array<MPI_Request, 2> r;
  for (auto &x : r)
    MPI_Ibarrier(MPI_COMM_WORLD, &x);
  MPI_Waitall(r.size(), r.data(), MPI_STATUSES_IGNORE);
}

void quiet_array_range() {
  std::array<MPI_Comm, 40> r;
  for (int i = 0; i < 40; i++)
    MPI_Comm_dup(MPI_COMM_WORLD, &r[i]);
  for (auto &x : r)
    MPI_Comm_free(&x);
}

void quiet_array_backwards(int n) {
  std::array<MPI_Comm, 40> r;
  for (int i = 0; i < n; i++)
    MPI_Comm_dup(MPI_COMM_WORLD, &r[i]);
  for (int i = n; i--;)
    MPI_Comm_free(&r.at(i));
}

void quiet_for_each(int n) {
  std::vector<MPI_Comm> v(n);
  for (int i = 0; i < n; i++)
    MPI_Comm_dup(MPI_COMM_WORLD, &v[i]);
  std::for_each(v.begin(), v.end(), [](MPI_Comm &c) { MPI_Comm_free(&c); });
}

void quiet_for_each_copy() {
  MPI_Comm v[2];
  MPI_Comm_dup(MPI_COMM_WORLD, v);
  MPI_Comm_dup(MPI_COMM_WORLD, v + 1);
  std::for_each(std::begin(v), std::end(v),
                [](MPI_Comm c) { MPI_Comm_free(&c); });
}

void quiet_braced_list() {
  MPI_Comm a, b;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  MPI_Comm_dup(MPI_COMM_WORLD, &b);
  for (MPI_Comm c : {a, b})
    MPI_Comm_free(&c);
}

void quiet_braced_addresses() {
  MPI_Comm a, b;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  MPI_Comm_dup(MPI_COMM_WORLD, &b);
  for (MPI_Comm *c : {&a, &b})
    MPI_Comm_free(c);
}

void quiet_map(std::map<int, MPI_Comm> &m) {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  m[1] = a;
  MPI_Comm_dup(MPI_COMM_WORLD, &m[2]);
  MPI_Comm_dup(MPI_COMM_WORLD, &m[3]);
}

std::pair<MPI_Comm, int> quiet_pair() {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  return {a, 1};
}

std::optional<MPI_Comm> quiet_optional() {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  return a;
}

std::function<void()> quiet_function_object() {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  return [a]() mutable { MPI_Comm_free(&a); };
}

auto quiet_closure() {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  return [a]() mutable { MPI_Comm_free(&a); };
}

void quiet_lambda(int n) {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  auto done = [&] { MPI_Comm_free(&a); };
  if (n) {
    done();
    return;
  }
  done();
}

void wrong_lambda(int n) {
  MPI_Comm a;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'a' is not freed
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  auto done = [&] { MPI_Comm_free(&a); };
  if (n) {
    return;
  }
  done();
}

void quiet_lambda_in_loop(int n) {
  MPI_Request r[99];
  int k = 0;
  auto post = [&] { MPI_Ibarrier(MPI_COMM_WORLD, &r[k++]); };
  for (int i = 0; i < n; i++)
    post();
  MPI_Waitall(k, r, MPI_STATUSES_IGNORE);
}

void quiet_lambda_creates_late(int n) {
  MPI_Comm a = MPI_COMM_NULL;
  auto make = [&] { MPI_Comm_dup(MPI_COMM_WORLD, &a); };
  for (int i = 0; i < 100; i++)
    if (i == 50)
      make();
  MPI_Comm_free(&a);
}

void quiet_lambda_frees_late(int n) {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  auto done = [&] { MPI_Comm_free(&a); };
  for (int i = 0; i < 100; i++)
    if (i == 50)
      done();
}

struct Base {
  virtual ~Base() {
  }
  virtual void take(MPI_Comm) {
  }
};
void quiet_virtual_call(Base *b) {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  b->take(a);
}

struct Derived : Base {
  MPI_Comm c;
  Derived() {
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  }
  ~Derived() {
    MPI_Comm_free(&c);
  }
};
void quiet_deleted() {
  Base *b = new Derived;
  delete b;
  Derived d[3];
  Derived *e = new Derived[2];
  delete[] e;
  Derived();
  const Base &r = Derived();
}

Derived quiet_returned_named() {
  Derived d;
  return d;
}
Derived quiet_returned_temporary() {
  return Derived();
}
void quiet_owners() {
  Derived d = quiet_returned_temporary();
  auto p = std::make_unique<Derived>();
  std::unique_ptr<Derived> u(new Derived);
  std::vector<Derived> v(2);
}

struct Nested {
  Derived a, b;
  Nested() {
  }
};
void quiet_members(int n) {
  Nested e;
  if (n)
    throw 1;
}

void quiet_smart_pointer_and_throw(int n) {
  auto *p = new Derived;
  std::unique_ptr<Derived> u(p);
  if (n)
    throw 1;
}

struct Plain {
  MPI_Comm c;
};
void wrong_deleted_while_live(int n) {
  Plain *p = new Plain;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'p->c' is not freed before the memory that holds it is freed
  MPI_Comm_dup(MPI_COMM_WORLD, &p->c);
  if (n) {
    delete p;
    return;
  }
  MPI_Comm_free(&p->c);
  delete p;
}

void wrong_deleted_array(int n, bool s) {
  auto *r = new MPI_Request[n];
  for (int i = 0; i < n; i++)
    // CHECK: :[[@LINE+1]]:5: warning: request 'r[i]' is not completed before the memory that holds it is freed
    MPI_Ibarrier(MPI_COMM_WORLD, &r[i]);
  if (!s)
    MPI_Waitall(n, r, MPI_STATUSES_IGNORE);
  delete[] r;
}

void quiet_swapped() {
  MPI_Comm a, b = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  std::swap(a, b);
  MPI_Comm_free(&b);
}

void quiet_handler(int n) {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  try {
    check(n);
  } catch (std::exception &) {
    std::cerr << "x";
  }
  MPI_Comm_free(&a);
}

void wrong_handler(int n) {
  MPI_Comm a;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'a' is not freed
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  try {
    check(n);
    MPI_Comm_free(&a);
  } catch (std::exception &) {
    std::cerr << "x";
  }
}

void wrong_handler_returns(int n) {
  MPI_Comm a;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'a' is not freed
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  try {
    if (n)
      throw 1;
  } catch (int) {
    return;
  }
  MPI_Comm_free(&a);
}

void quiet_handler_calls_lambda(int n) {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  auto f = [&] { MPI_Comm_free(&a); };
  try {
    if (n)
      throw 1;
  } catch (int) {
    f();
    return;
  }
  f();
}

void quiet_handler_aborts(int n) {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  try {
    if (n)
      throw 1;
  } catch (...) {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Comm_free(&a);
}

void quiet_retry() {
  MPI_Comm a;
  MPI_Comm_dup(MPI_COMM_WORLD, &a);
  for (int i = 0;; i++) {
    if (i > 3) {
      MPI_Comm_free(&a);
      return;
    }
    try {
      throw 1;
    } catch (...) {
    }
  }
}

struct Copied {
  MPI_Comm c;
  Copied() {
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  }
  ~Copied() {
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'c' is freed twice
    MPI_Comm_free(&c);
  }
};
void wrong_copied_owner() {
  Copied a;
  Copied b = a;
}

struct Overwrites {
  MPI_Comm c;
  Overwrites() {
    // CHECK: :[[@LINE+1]]:5: warning: communicator 'c' is overwritten before it is freed
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  }
  Overwrites(Overwrites &&o) : c(o.c) {
    o.c = MPI_COMM_NULL;
  }
  Overwrites &operator=(Overwrites &&o) {
    c = o.c;
    o.c = MPI_COMM_NULL;
    return *this;
  }
  ~Overwrites() {
    if (c != MPI_COMM_NULL)
      MPI_Comm_free(&c);
  }
};
void wrong_move_assignment() {
  Overwrites a, b;
  a = std::move(b);
}

struct Swaps {
  MPI_Comm c;
  Swaps() {
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  }
  Swaps(Swaps &&o) : c(o.c) {
    o.c = MPI_COMM_NULL;
  }
  Swaps &operator=(Swaps &&o) {
    std::swap(c, o.c);
    return *this;
  }
  ~Swaps() {
    if (c != MPI_COMM_NULL)
      MPI_Comm_free(&c);
  }
};
void sink(Swaps);
void quiet_move_assignment(std::vector<Swaps> &v) {
  Swaps a, b;
  a = std::move(b);
  a = Swaps();
  sink(std::move(a));
  v.push_back(Swaps());
  sink(Swaps());
}

void quiet_structured_binding() {
  Plain p;
  MPI_Comm_dup(MPI_COMM_WORLD, &p.c);
  auto [c] = p;
  MPI_Comm_free(&c);
}

void duplicate(MPI_Comm &c) {
  MPI_Comm_dup(MPI_COMM_WORLD, &c);
}

void wrong_reference_parameter(int n) {
  MPI_Comm c;
  // CHECK: :[[@LINE+1]]:3: warning: communicator 'c' is not freed
  duplicate(c);
  if (n)
    return;
  MPI_Comm_free(&c);
}

void wrong_appended(int n, bool s) {
  std::vector<MPI_Request> v;
  for (int i = 0; i < n; i++) {
    v.emplace_back();
    // CHECK: :[[@LINE+1]]:5: warning: request 'v.back()' is not completed
    MPI_Ibarrier(MPI_COMM_WORLD, &v.back());
  }
  if (s)
    return;
  MPI_Waitall(v.size(), v.data(), MPI_STATUSES_IGNORE);
}

void quiet_appended(int n) {
  std::vector<MPI_Request> v;
  for (int i = 0; i < n; i++) {
    v.push_back(MPI_REQUEST_NULL);
    MPI_Ibarrier(MPI_COMM_WORLD, &v.back());
  }
  MPI_Waitall(v.size(), v.data(), MPI_STATUSES_IGNORE);
  v.clear();
}

void wrong_cleared(int n) {
  std::vector<MPI_Request> v(1);
  // CHECK: :[[@LINE+1]]:3: warning: request 'v[0]' is not completed before the memory that holds it is freed
  MPI_Ibarrier(MPI_COMM_WORLD, &v[0]);
  if (n)
    v.clear();
  MPI_Waitall(v.size(), v.data(), MPI_STATUSES_IGNORE);
}

void quiet_other_vector(std::vector<int> &p) {
  std::vector<MPI_Request> v(p.size());
  for (size_t i = 0; i < p.size(); i++)
    MPI_Ibarrier(MPI_COMM_WORLD, &v[i]);
  if (!p.empty())
    MPI_Waitall(v.size(), v.data(), MPI_STATUSES_IGNORE);
}

void quiet_string(const std::string &m) {
  MPI_Comm c;
  if (m == "a")
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  std::cout << m;
  if (m == "a")
    MPI_Comm_free(&c);
}

void quiet_negated_string(const std::string &m) {
  MPI_Comm c;
  if (m == "a")
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  if (m != "a")
    return;
  MPI_Comm_free(&c);
}

struct Flagged {
  bool on;
  void other();
  void quiet_member_flag() {
    MPI_Comm c;
    if (on)
      MPI_Comm_dup(MPI_COMM_WORLD, &c);
    other();
    std::string s("x");
    if (on)
      MPI_Comm_free(&c);
  }
};

struct Env {
  Env() {
    MPI_Init(0, 0);
  }
  ~Env() {
    MPI_Finalize();
  }
};
struct Owner {
  MPI_Comm c;
  Owner() {
    MPI_Comm_dup(MPI_COMM_WORLD, &c);
  }
  ~Owner() {
    MPI_Comm_free(&c);
  }
};
void quiet_environment_object() {
  Env e;
  Owner k;
}
