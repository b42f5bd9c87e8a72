#include "checkers/config/Listings.h"

#include "checkers/config/SummaryStore.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;

namespace mpilint::config {

StringRef Listings::list(StringRef Folder) {
  auto [Entry, IsNew] = Listed.insert(Folder);
  if (!IsNew)
    return Entry->getKey();
  std::error_code Problem;
  for (sys::fs::directory_iterator Each(Folder, Problem), End;
       !Problem && Each != End; Each.increment(Problem)) {
    // To a parse, a link is what it leads to, and one that dangles is nothing.
    sys::fs::file_type Type = Each->type();
    if (Type == sys::fs::file_type::symlink_file)
      Type = sys::fs::get_file_type(Each->path());
    if (Type != sys::fs::file_type::status_error)
      Holders[sys::path::filename(Each->path())].emplace_back(
          Entry->getKey(), Type == sys::fs::file_type::directory_file);
  }
  return Entry->getKey();
}

std::string Listings::hashOf(ArrayRef<std::string> Folders,
                             ArrayRef<std::string> Names) {
  SmallString<0> All;
  SmallPtrSet<const char *, 32> Searched;
  for (StringRef Folder : Folders)
    Searched.insert(list(Folder).data());
  for (StringRef Name : Names) {
    auto Held = Holders.find(Name);
    if (Held == Holders.end())
      continue;
    SmallVector<Holder> Found;
    for (const Holder &Each : Held->second)
      if (Searched.contains(Each.first.data()))
        Found.push_back(Each);
    sort(Found);
    for (auto [Folder, IsFolder] : Found)
      All.append({Folder, "/", Name, IsFolder ? "/" : "", StringRef("", 1)});
  }
  return hashContents(All);
}

} // namespace mpilint::config
