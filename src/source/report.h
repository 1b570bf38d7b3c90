// Gathers the faults of several readings of one text into findings, and edits that suit them all.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "source/lint.h"
#include "source/rules.h"

namespace strictgpu::source {

struct Report {
  Verdict verdict;
  std::map<std::string, std::vector<Edit>> edits;  // by Finding::file, in the text as written
  std::map<std::string, std::shared_ptr<const TextFile>> includes;
};

// One mending can uncover another, as when a float becomes a double; two rounds are usual.
inline constexpr int kMendingRounds = 12;

// Applies a report's edits to one file.
std::string mended(std::string_view written, std::vector<Edit> edits);

// How the faults of one reading are to be told.
struct Telling {
  std::string remark;                // added to each problem
  const Permits* permits = nullptr;  // of the host, if the text itself is in one
  Rules disabled;
  bool may_mend = true;
};

class Gatherer {
 public:
  void add(const Unit& unit, std::vector<Fault> faults, const Telling& telling);
  void add_typeset(const Unit& unit, const Plan& plan, const Telling& telling);
  // Keeps what this reading needs as it is from the patches of every other.
  void hold(const Unit& unit, const Judgement& judgement);
  // How many findings so far would be mended.
  struct Mendable {
    std::size_t all = 0;
    std::size_t in_headers = 0;
  };
  Mendable mendable() const { return mendable_; }

  // The file with the path `own` gets an empty name. Findings below `least` are dropped.
  Report finish(Verdict verdict, const std::optional<std::string>& own, Severity least);

 private:
  struct Change {
    std::string file;
    Edit edit;
  };
  struct Entry {
    Finding finding;
    std::vector<Change> changes;
    std::uint8_t yields_to = 0;  // the holds that stop its changes
  };

  bool add_change(const Unit& unit, Index inclusion, Edit edit, Entry& entry);
  bool is_held(const Entry& entry) const;

  std::vector<Entry> entries_;
  Mendable mendable_;
  std::map<std::string, std::vector<std::uint8_t>> holds_;  // by file and offset
  std::map<std::string, std::shared_ptr<const TextFile>> includes_;
};

}  // namespace strictgpu::source
