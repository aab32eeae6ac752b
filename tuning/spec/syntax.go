package spec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/cpuset"

	"hostfit.dev/hostfit/hostpaths/cpulist"
)

// MaxValueLength is the one page that the kernel takes.
const MaxValueLength = 4096

// Normalize checks a value that holds no ${CEL} against the syntax of its position and returns its usual spelling. Literals
// pass here when a profile is resolved, and computed values when it is planned.
func Normalize(value Value, at Position) (Value, error) {
	text, err := wholeNumbers(strings.TrimSpace(string(value)))
	switch {
	case value.flaw() != nil:
		return value, value.flaw()
	case err != nil:
		return value, err
	case len(text) > MaxValueLength:
		return value, fmt.Errorf("is longer than %d bytes", MaxValueLength)
	case strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }):
		return value, errors.New("has a line break or a control character")
	}
	value = Value(text)
	if operator, operand := value.Bound(); operator != "" {
		if _, isNumbers := ParseNumbers(operand); !isNumbers || operand == "" {
			return value, fmt.Errorf("%q is not a bound such as %s4096", text, operator)
		}
	}
	if at.Syntax == "" {
		return value, nil
	}
	value = Value(strings.ToLower(text))
	if at.Syntax == "word" || at.Syntax == "size" || at.Syntax == "amount" {
		value = Value(text)
	}
	value, expected := conform(value, at.Syntax)
	if expected != "" {
		return value, fmt.Errorf("%q is not %s", text, expected)
	}
	return value, nil
}

// conform returns the value's usual spelling, or what was expected instead.
func conform(value Value, syntax string) (usual Value, expected string) {
	text := string(value)
	_, operand := value.Bound()
	unless := func(valid bool, expected string) (Value, string) {
		if valid {
			return value, ""
		}
		return value, expected
	}
	switch syntax {
	case "word":
		return unless(IsWords(text), `a name, or several joined by "|"`)
	case "count":
		return unless(IsCount(text), "a whole number")
	case "number":
		return unless(IsCount(operand), `a whole number, or a bound such as ">=4096"`)
	case "capacity":
		return unless(IsCount(operand) || text == "max", `a whole number, a bound such as ">=4096", or "max"`)
	case "frequency":
		_, isShare := ParsePercent(text)
		return unless(IsCount(operand) || isShare, "a number of kHz or a percentage")
	case "size":
		size, isQuantity := ParseBytes(text)
		return unless(isQuantity && size >= 1<<16 && size&(size-1) == 0, "a page size such as 2Mi or 1Gi")
	case "amount":
		_, isShare := ParsePercent(text)
		_, isQuantity := ParseBytes(text)
		return unless(isShare || isQuantity, "a count of pages, a quantity such as 4Gi, or a percentage")
	case "list":
		return unless(isList(text), `a list such as "0-3,8"`)
	case "cpus":
		return unless(isList(text) || slices.Contains([]string{"all", "housekeeping", "isolated"}, text),
			`a list such as "0-3,8", or all, housekeeping or isolated`)
	case "nic-cpus":
		return unless(isList(text) || slices.Contains([]string{"all", "housekeeping", "isolated", "local"}, text),
			`a list such as "0-3,8", or local, housekeeping, isolated, all or none`)
	case "switch":
		return synonym(value, "on or off", "1 on true yes y", "0 off false no n")
	case "unit":
		return synonym(value, "started or stopped", "started start running active", "stopped stop inactive")
	case "bias":
		if level, err := strconv.ParseUint(text, 10, 4); err == nil {
			return Value(strconv.FormatUint(level, 10)), ""
		}
		return synonym(value, "0 to 15, performance, balance-performance, normal, balance-power or power",
			"0 performance", "4 balance-performance", "6 normal", "8 balance-power", "15 power powersave")
	}
	choices := strings.Fields(syntax)
	unlisted := func(choice string) bool { return !slices.Contains(choices, choice) }
	return unless(!slices.ContainsFunc(value.Alternatives(), unlisted), "one of "+strings.Join(choices, ", "))
}

// synonym returns the first word of the group that holds the value's first alternative.
func synonym(value Value, expected string, groups ...string) (Value, string) {
	for _, group := range groups {
		if words := strings.Fields(group); slices.Contains(words, value.Alternatives()[0]) {
			return Value(words[0]), ""
		}
	}
	return value, expected
}

var words = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.+-]+( *\| *[\w.+-]+)*$`) })

// IsCount reports whether text is a decimal number that fits 32 bits.
func IsCount(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil && (text == "0" || text[0] != '0') // The kernel would read a leading zero as octal.
}

func isList(text string) bool {
	_, err := ParseList(text)
	return err == nil
}

// ParseList reads a list of CPUs or NUMA nodes, or "none".
func ParseList(text string) (cpuset.CPUSet, error) {
	if text == "none" {
		return cpuset.New(), nil
	}
	return cpulist.Parse(text)
}

// ParsePercent reads a share from "0%" to "100%".
func ParsePercent(text string) (share float64, ok bool) {
	number, found := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return percent, found && err == nil && percent >= 0 && percent <= 100
}

var quantity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,15}|\d{1,12}(\.\d{1,6})?([KMGT]i|[kMGT]))$`) })

// ParseBytes reads a whole number or a quantity such as 4Gi.
func ParseBytes(text string) (int64, bool) {
	if !quantity().MatchString(text) {
		return 0, false
	}
	amount, err := resource.ParseQuantity(text)
	return amount.Value(), err == nil && amount.CmpInt64(1<<56) < 0
}

// Number is a whole number with the range of both int64 and uint64, as the kernel's knobs have.
type Number struct {
	Negative  bool
	Magnitude uint64
}

// Float is exact enough to compare sizes.
func (n Number) Float() float64 {
	if n.Negative {
		return -float64(n.Magnitude)
	}
	return float64(n.Magnitude)
}

// Less orders numbers.
func (n Number) Less(other Number) bool {
	switch {
	case n.Negative != other.Negative:
		return n.Negative
	case n.Negative:
		return n.Magnitude > other.Magnitude
	}
	return n.Magnitude < other.Magnitude
}

// ParseNumbers reads a vector as the kernel does: 0x10 is hexadecimal and 010 is octal.
func ParseNumbers(text string) ([]Number, bool) {
	var numbers []Number
	for field := range strings.FieldsSeq(text) {
		digits, negative := strings.CutPrefix(field, "-")
		if strings.IndexAny(digits, "0123456789") != 0 || strings.Contains(digits, "_") {
			return nil, false
		}
		magnitude, err := strconv.ParseUint(digits, 0, 64)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, Number{negative && magnitude > 0, magnitude})
	}
	return numbers, true
}

// IsWords reports whether text is one word, or several with "|" between them.
func IsWords(text string) bool { return words().MatchString(text) }
