package tuning

import (
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
// first that the host offers, and ${CEL} is replaced by its result.
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Type=""
type Value string

// Switch is a value that is on or off: a boolean, one of on, off, yes, no, 1 and 0, or ${CEL}.
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type Switch string

// null stands for a key written without a value. Decoding keeps it so that validation can name the field.
const null = "\x00"

// UnmarshalJSON takes any scalar. A number that may have lost digits is kept in a form that validation refuses.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch text := string(data); {
	case strings.HasPrefix(text, `"`):
		return json.Unmarshal(data, (*string)(v))
	case strings.HasPrefix(text, "["), strings.HasPrefix(text, "{"):
		return errors.New("a knob's value is a number or a string, not a list or a map")
	case text == "null":
		*v = null
	case text == "true":
		*v = "1"
	case text == "false":
		*v = "0"
	default:
		*v = Value(numberText(text))
	}
	return nil
}

// UnmarshalJSON takes any scalar.
func (s *Switch) UnmarshalJSON(data []byte) error { return (*Value)(s).UnmarshalJSON(data) }

// exactLimit is the first whole number that a float64 cannot tell from its neighbour.
const exactLimit = 1 << 53

func numberText(literal string) string {
	if _, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return literal
	}
	number, _ := strconv.ParseFloat(literal, 64) // JSON's grammar leaves only overflow, which gives infinity.
	if math.Abs(number) >= exactLimit {
		return strconv.FormatFloat(min(math.Abs(number), math.MaxFloat64), 'e', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

var exponent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b\d(\.\d+)?[eE]\+\d+\b`) })

// wholeNumbers undoes what templates do to large numbers: 4.194304e+06 becomes 4194304 again.
func wholeNumbers(text string) (string, error) {
	if !strings.Contains(text, "+") {
		return text, nil
	}
	var err error
	text = exponent().ReplaceAllStringFunc(text, func(literal string) string {
		number, _ := strconv.ParseFloat(literal, 64)
		if number >= exactLimit || number != math.Trunc(number) {
			err = errors.New(literal + " is rounded or not whole: write all its digits, in quotes")
		}
		return strconv.FormatFloat(number, 'f', -1, 64)
	})
	return text, err
}

func (v Value) computed() bool { return strings.Contains(string(v), "${") }

// bound splits ">=5" into ">=" and "5". A plain value has no operator.
func (v Value) bound() (operator, operand string) {
	for _, operator := range []string{">=", "<="} {
		if operand, found := strings.CutPrefix(string(v), operator); found {
			return operator, strings.TrimSpace(operand)
		}
	}
	return "", string(v)
}

func (v Value) alternatives() []string {
	all := strings.Split(string(v), "|")
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

// FieldError is bad input, with its place in the object.
type FieldError struct {
	Field string // Such as "spec.sysctl[vm.swappiness]" or "spec.hugepages[0].size".
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *FieldError) Unwrap() error { return e.Err }
