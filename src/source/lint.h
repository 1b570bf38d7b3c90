// The literal check: finds changes of precision that were not meant, and mends them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/kernel.h"
#include "source/text_file.h"

namespace strictgpu::source {

struct Finding {
  std::string file;  // the include that it is in; empty for the text itself
  Excerpt place;
  Rule rule = Rule::double_literal;
  Severity severity = Severity::warning;
  std::string function;  // that it is in, if any
  std::string problem;
  std::string cure;
  bool fixable = false;
  bool is_left = false;  // unmended, since the author may have meant it
};

struct LintOptions {
  ReadOptions read;
  // Set to judge a text that is about to be compiled: only this kernel ("" for the only one) and
  // what it reaches, in the one precision that it will have. Faults of syntax are then left to the
  // compiler, and fix() may inline an include in order to mend it.
  std::optional<std::string> kernel;
  Rules disabled{};
  Severity least = Severity::note;  // that is reported, and mended
};

struct Verdict {
  std::vector<Finding> findings;  // in the order of the text
  std::string missing;            // a message, if an included file was not found
  std::string unread;             // a message, if other parts may have gone unchecked
  bool has_device_code = false;   // without any, nothing was checked
  bool has_code = false;          // of any kind
};

Verdict lint(std::string_view text, const LintOptions& options);

// Mends `text`. The verdict is on what remains.
Verdict fix(std::string& text, const LintOptions& given);

}  // namespace strictgpu::source
