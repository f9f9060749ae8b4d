// Expressions nest, as in `x = y + z++`. So that their edits apply in the order of their positions, an expression
// that can stand inside another replaces its own first and last tokens, and only a whole statement inserts.
#include "audit/operator_rewrite.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "audit/statements.h"

namespace ordo::audit {
namespace {

constexpr std::string_view keywords = "if while for switch return else do case co_return co_yield throw not and or";
constexpr std::string_view unevaluated = "sizeof alignof _Alignof decltype typeof __typeof__ noexcept";
constexpr std::string_view compound_assignments = "+= -= &= |= ^=";

bool is_name(const SourceFile& file, int token) { return file.is_identifier(token) && !file.is(token, keywords); }

int skip_subscripts(const SourceFile& file, int token) {
  while (file.is(token + 1, "[") && file.partner(token + 1) > 0) token = file.partner(token + 1);
  return token;
}

// The last token of the operand that begins at `first`, such as `*p` or `a.b[i]->c`.
int operand_end(const SourceFile& file, int first) {
  int token = first;
  while (file.is(token, "* ::")) ++token;
  for (token = std::max(token, file.partner(token));;) {
    if (file.is(token + 1, "[ (") && file.partner(token + 1) > 0) {
      token = file.partner(token + 1);
    } else if (file.is(token + 1, ". -> ::") && file.is_identifier(token + 2)) {
      token += 2;
    } else {
      return token;
    }
  }
}

// The first token of the operand that ends at `last`, without any `*` before it.
int operand_begin(const SourceFile& file, int last) {
  for (int token = last;;) {
    if (file.is(token, "] )") && file.partner(token) >= 0) {
      const bool is_subscript = file.is(token, "]");
      token = file.partner(token);
      if (!is_subscript && !is_name(file, token - 1) && !file.is(token - 1, "]")) return token;
      --token;
    } else if (file.is(token - 1, "::") && !is_name(file, token - 2)) {
      return token - 1;
    } else if (file.is(token - 1, ". -> ::")) {
      token -= 2;
    } else {
      return token;
    }
  }
}

// A literal that is an `int` beyond doubt, so that arithmetic with it keeps the other operand's type.
bool is_small_literal(std::string_view word) {
  const bool is_hex = word.starts_with("0x");
  return word.size() <= 9 &&
         word.find_first_not_of(is_hex ? "0123456789abcdefABCDEF" : "0123456789", is_hex ? 2 : 0) == word.npos;
}

struct Arithmetic {
  std::string_view symbol;
  std::string_view function;
};

Arithmetic arithmetic_of(std::string_view op) {
  switch (op.front()) {
    case '+':
      return {"+", "fetch_add"};
    case '-':
      return {"-", "fetch_sub"};
    case '&':
      return {"&", "fetch_and"};
    case '|':
      return {"|", "fetch_or"};
    case '^':
      return {"^", "fetch_xor"};
    default:
      return {"", "store"};
  }
}

class OperatorRewriter {
 public:
  OperatorRewriter(const SourceFile& file, int token, Order order, const AtomicNames& names)
      : file_(file), token_(token), order_(spell_near(file, token, order)), names_(names) {}

  // The token begins the operand, or in C may be its last name.
  std::vector<Edit> load() {
    int last = operand_end(file_, token_);
    // What follows an atomic pointer, as in `p[1]` or C's `p->next`, acts on the value.
    for (int token = token_; token < last; token = std::max(token, file_.partner(token)) + 1) {
      const auto found = names_.find(file_[token]);
      if (found == names_.end()) continue;
      const int end = found->second.is_single ? token : skip_subscripts(file_, token);
      if (file_.is(end + 1, file_.is_c() ? "[ ->" : "[")) last = end;
    }

    if (!set_operand({operand_begin(file_, token_), last})) return {};
    wrap(opening("load"), joint("load") + order_ + ")");
    return edits_;
  }

  std::vector<Edit> increment() {
    const Arithmetic arithmetic = arithmetic_of(file_[token_]);
    const std::string call = joint_after(arithmetic.function, is_postfix() ? token_ : token_ + 1);
    if (is_postfix()) {
      if (!set_operand({operand_begin(file_, token_ - 1), token_ - 1}) || !can_fetch()) return {};
      wrap(opening(arithmetic.function), "");
      edits_.push_back(file_.replace({token_, token_}, call + "1, " + order_ + ")"));
      return edits_;
    }
    if (!set_operand({token_ + 1, operand_end(file_, token_ + 1)}) || !can_fetch()) return {};
    const bool is_used = !is_discarded(file_, {token_, operand_.last});
    if (is_used && !can_redo()) return {};
    edits_.push_back(file_.replace({token_, token_}, is_used ? "(" : ""));
    wrap(opening(arithmetic.function), call + "1, " + order_ + ")" + (is_used ? redo(arithmetic, "1") : ""));
    return edits_;
  }

  std::vector<Edit> assignment() {
    const Arithmetic arithmetic = arithmetic_of(file_[token_]);
    int first = operand_begin(file_, token_ - 1);
    while (file_.is(first - 1, "*")) --first;
    const Span value{token_ + 1, end_of_expression(file_, token_ + 1) - 1};
    if (value.last < value.first || !set_operand({first, token_ - 1})) return {};
    if (!arithmetic.symbol.empty() && !can_fetch()) return {};
    const bool is_used = !is_discarded(file_, {first, value.last});
    const bool is_simple = !arithmetic.symbol.empty() && is_small_literal(file_.text(value));
    if (is_used && !(is_simple && can_redo())) return {};

    const std::string closing = ", " + order_ + ")";
    if (is_used) {
      wrap("(" + opening(arithmetic.function), "");
      edits_.push_back(
          file_.replace(value, std::string(file_[value.first]) + closing + redo(arithmetic, file_[value.first])));
    } else {
      if (file_.is_c()) edits_.push_back(file_.insert_before(first, opening(arithmetic.function)));
      if (dereferenced_) edits_.push_back(file_.replace({first, first}, ""));
      edits_.push_back(file_.insert_after(value.last, closing));
    }
    // The call takes the place of the operator and of the spaces around it.
    Edit middle = file_.replace({token_, token_}, joint(arithmetic.function));
    if (file_.end(token_ - 1).line == middle.begin.line && is_blank(token_ - 1)) middle.begin = file_.end(token_ - 1);
    if (file_.begin(value.first).line != middle.end.line) {
      if (middle.text.ends_with(' ')) middle.text.pop_back();
    } else if (is_blank(token_)) {
      middle.end = file_.begin(value.first);
    }
    edits_.push_back(middle);
    return edits_;
  }

 private:
  bool is_postfix() const { return !file_.is_identifier(token_ + 1) && !file_.is(token_ + 1, "( ::") && !is_deref(); }
  // `++*p`, as against `x++ * 2`.
  bool is_deref() const {
    return file_.is(token_ + 1, "*") && !is_name(file_, token_ - 1) && !file_.is(token_ - 1, "]") &&
           (!file_.is(token_ - 1, ")") || file_.is(file_.partner(token_ - 1) - 1, keywords));
  }

  bool set_operand(Span operand) {
    operand_ = operand;
    dereferenced_ = file_.is(operand.first, "*");
    const int first = operand.first + dereferenced_;
    return first <= operand.last && (is_name(file_, first) || file_.is(first, "( ::"));
  }

  // Whether only spaces follow the token.
  bool is_blank(int token) const {
    return file_.text().find_first_not_of(" \t", file_.offset(file_.end(token))) ==
           file_.offset(file_.begin(token + 1));
  }

  Value value_type() const {
    for (int token = operand_.last; token >= operand_.first; --token) {
      if (file_.is(token, "]")) token = std::min(token, file_.partner(token));
      if (!file_.is_identifier(token)) continue;
      const auto found = names_.find(file_[token]);
      return found != names_.end() ? found->second.value : Value::other;
    }
    return Value::other;
  }

  // Arithmetic on a narrow type is done as `int`, so doing it again would not wrap as the atomic does.
  bool can_redo() const { return value_type() == Value::wide_integer || value_type() == Value::pointer; }

  // In C, compilers agree on atomic_fetch_add only for integers.
  bool can_fetch() const {
    return !file_.is_c() || value_type() == Value::wide_integer || value_type() == Value::narrow_integer;
  }

  // A call is `opening`, the operand, `joint`, then its arguments.
  std::string opening(std::string_view function) const {
    return file_.is_c() ? "atomic_" + std::string(function) + (dereferenced_ ? "_explicit(" : "_explicit(&") : "";
  }
  std::string joint(std::string_view function) const { return joint_after(function, operand_.first); }
  std::string joint_after(std::string_view function, int first) const {
    return file_.is_c() ? ", " : (file_.is(first, "*") ? "->" : ".") + std::string(function) + "(";
  }

  // A fetch gives the old value, and the operator the new one.
  static std::string redo(Arithmetic arithmetic, std::string_view value) {
    return " " + std::string(arithmetic.symbol) + " " + std::string(value) + ")";
  }

  void wrap(const std::string& before, const std::string& after) {
    const std::string first(dereferenced_ ? "" : file_[operand_.first]);
    if (operand_.first == operand_.last) {
      if (!before.empty() || !after.empty()) edits_.push_back(file_.replace(operand_, before + first + after));
      return;
    }
    if (!before.empty() || dereferenced_)
      edits_.push_back(file_.replace({operand_.first, operand_.first}, before + first));
    if (!after.empty()) {
      edits_.push_back(file_.replace({operand_.last, operand_.last}, std::string(file_[operand_.last]) + after));
    }
  }

  const SourceFile& file_;
  int token_;
  std::string order_;
  const AtomicNames& names_;
  Span operand_;
  bool dereferenced_ = false;
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> rewrite_operator(const SourceFile& file, int token, SiteOperation operation, Order order,
                                   const AtomicNames& names) {
  // In C++ the position of `x++` is that of `x`.
  if (operation == SiteOperation::update && (file.is_identifier(token) || file.is(token, "( ::"))) {
    token = operand_end(file, token) + 1;
  }
  OperatorRewriter rewriter(file, token, order, names);
  if (operation == SiteOperation::load && (file.is_identifier(token) || file.is(token, "* ( ::")))
    return rewriter.load();
  if (operation == SiteOperation::store && file.is(token, "=")) return rewriter.assignment();
  if (operation == SiteOperation::update && file.is(token, "++ --")) return rewriter.increment();
  if (operation == SiteOperation::update && file.is(token, compound_assignments)) return rewriter.assignment();
  return {};
}

std::vector<int> operators_within(const SourceFile& file, Span span, SiteOperation operation,
                                  const AtomicNames& names) {
  std::vector<int> tokens;
  for (int name = span.first; name <= span.last; ++name) {
    const auto found = names.find(file[name]);
    if (found == names.end() || (!found->second.is_single && !file.is(name + 1, "["))) continue;
    const int before = operand_begin(file, name) - 1;
    const int after = (found->second.is_single ? name : skip_subscripts(file, name)) + 1;
    if (file.is(after, file.is_c() ? ". (" : ". -> (") || (file.is(before, "&") && file.is(before - 1, "( ,")))
      continue;
    if (file.is(before - file.is(before, "("), unevaluated)) continue;
    if (file.is(after, "=")) {
      if (operation == SiteOperation::store) tokens.push_back(after);
    } else if (file.is(after, "++ --") || file.is(after, compound_assignments)) {
      if (operation == SiteOperation::update) tokens.push_back(after);
    } else if (file.is(before, "++ --")) {
      if (operation == SiteOperation::update) tokens.push_back(before);
    } else if (operation == SiteOperation::load) {
      tokens.push_back(file.is_c() ? name : before + 1);
    }
  }
  return tokens;
}

}  // namespace ordo::audit
