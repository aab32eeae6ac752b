package rule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	opExists       = "Exists"
	opDoesNotExist = "DoesNotExist"
)

// test is a compiled Expression.
type test struct {
	op string
	// accepts judges the value of an element that is there.
	accepts predicate
}

type predicate func(value string) (bool, error)

func compileTest(e Expression) (test, error) {
	if err := checkOperands(e); err != nil {
		return test{}, err
	}
	accepts, err := predicateOf(e)
	return test{op: e.Op, accepts: accepts}, err
}

// passes judges an element with a value. An absent one fails every test but DoesNotExist, NotIn included.
func (t test) passes(value string, present bool) (bool, error) {
	if !present {
		return t.op == opDoesNotExist, nil
	}
	return t.accepts(value)
}

// passesFlag judges an element that has no value.
func (t test) passesFlag(present bool) bool {
	return present && t.op == opExists || !present && t.op == opDoesNotExist
}

func checkOperands(e Expression) error {
	var fits bool
	var wanted string
	switch n := len(e.Value); e.Op {
	case opExists, opDoesNotExist, "IsTrue", "IsFalse":
		fits, wanted = n == 0, "no value"
	case "In", "NotIn", "InRegexp":
		fits, wanted = n > 0, "at least one value"
	case "Gt", "Ge", "Lt", "Le":
		fits, wanted = n == 1, "one value"
	case "GtLt", "GeLe":
		fits, wanted = n == 2, "two values"
	default:
		return fmt.Errorf("unknown op %.40q: use In, NotIn, InRegexp, Exists, DoesNotExist, Gt, Ge, Lt, Le, GtLt, GeLe, IsTrue or IsFalse", e.Op)
	}
	if !fits {
		return fmt.Errorf("op %s takes %s, and has %d", e.Op, wanted, len(e.Value))
	}
	return nil
}

func predicateOf(e Expression) (predicate, error) {
	switch e.Op {
	case opExists, opDoesNotExist:
		return func(string) (bool, error) { return e.Op == opExists, nil }, nil
	case "IsTrue", "IsFalse":
		return func(value string) (bool, error) { return value == strconv.FormatBool(e.Op == "IsTrue"), nil }, nil
	case "In", "NotIn":
		return func(value string) (bool, error) { return slices.Contains(e.Value, value) == (e.Op == "In"), nil }, nil
	case "InRegexp":
		return anyPattern(e.Value)
	}
	return comparison(e)
}

func anyPattern(texts []string) (predicate, error) {
	patterns := make([]*regexp.Regexp, len(texts))
	for i, text := range texts {
		var err error
		if patterns[i], err = regexp.Compile(text); err != nil {
			return nil, err
		}
	}
	return func(value string) (bool, error) {
		return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(value) }), nil
	}, nil
}

// comparison compiles an op whose name has two letters for each bound: GtLt is Gt the first and Lt the second.
func comparison(e Expression) (predicate, error) {
	parse := parseNumber
	if e.Type == "version" {
		parse = parseVersion
	} else if e.Type != "" {
		return nil, fmt.Errorf(`unknown type %.40q: use "version", or leave it out for whole numbers`, e.Type)
	}
	bounds := make([][]int64, len(e.Value))
	for i, text := range e.Value {
		var err error
		if bounds[i], err = parse(text); err != nil {
			return nil, err
		}
	}
	if len(bounds) == 2 && e.Type == "" && slices.Compare(bounds[0], bounds[1]) >= 0 {
		return nil, errors.New("the first value must be less than the second")
	}
	return func(text string) (bool, error) {
		value, err := parse(text)
		within := err == nil
		for i, bound := range bounds {
			within = within && ordered(e.Op[2*i:2*i+2], slices.Compare(value, bound))
		}
		return within, err
	}, nil
}

func ordered(op string, order int) bool {
	switch {
	case order > 0:
		return op == "Gt" || op == "Ge"
	case order < 0:
		return op == "Lt" || op == "Le"
	}
	return op == "Ge" || op == "Le"
}

func parseNumber(text string) ([]int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a whole number", text)
	}
	return []int64{number}, nil
}

// parseVersion drops what follows the numbers, so that the kernel 6.1.0-28-amd64 counts as 6.1.0 and not as earlier.
func parseVersion(text string) ([]int64, error) {
	numbers := strings.TrimPrefix(text, "v")
	if end := strings.IndexAny(numbers, "-+"); end >= 0 {
		numbers = numbers[:end]
	}
	version := make([]int64, 3)
	for i, part := range strings.SplitN(numbers, ".", len(version)) {
		var err error
		if version[i], err = strconv.ParseInt(part, 10, 64); err != nil {
			return nil, fmt.Errorf("%.40q is not a version such as 6.1.0", text)
		}
	}
	return version, nil
}
