package selection

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/expr"
)

// selector is a compiled api.NodeSelector.
type selector struct {
	all          bool
	requirements []*labels.Requirement
	when         *expr.Condition
	reads        expr.Reads
}

func newSelector(spec api.NodeSelector) (*selector, error) {
	s := &selector{all: spec.All}
	for _, key := range slices.Sorted(maps.Keys(spec.MatchLabels)) {
		if err := s.require(key, selection.Equals, spec.MatchLabels[key]); err != nil {
			return nil, invalid("spec.nodes.matchLabels["+key+"]", err)
		}
	}
	for i, match := range spec.MatchExpressions {
		operator, err := operatorNamed(match.Operator)
		if err == nil {
			err = s.require(match.Key, operator, match.Values...)
		}
		if err != nil {
			return nil, invalid(fmt.Sprintf("spec.nodes.matchExpressions[%d]", i), err)
		}
	}
	if strings.TrimSpace(spec.When) != "" {
		var err error
		if s.when, err = expr.NewCondition(spec.When, expr.Labels); err != nil {
			return nil, invalid("spec.nodes.when", err)
		}
		if fact := s.when.Reads.Tunable; fact != "" {
			return nil, invalid("spec.nodes.when", tunableError(fact))
		}
		s.reads.Add(s.when.Reads)
	}
	if s.all && !s.empty() {
		return nil, invalid("spec.nodes.all", errors.New("it selects every node, so it stands alone"))
	}
	return s, nil
}

func operatorNamed(name string) (selection.Operator, error) {
	operator, known := map[string]selection.Operator{
		"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists,
		"DoesNotExist": selection.DoesNotExist, "Gt": selection.GreaterThan, "Lt": selection.LessThan,
	}[name]
	if !known {
		return "", fmt.Errorf("unknown operator %q: use In, NotIn, Exists, DoesNotExist, Gt or Lt", name)
	}
	return operator, nil
}

func (s *selector) require(key string, operator selection.Operator, values ...string) error {
	requirement, err := labels.NewRequirement(key, operator, values)
	if err == nil {
		s.requirements = append(s.requirements, requirement)
		s.reads.Add(expr.Reads{Labels: []string{key}})
	}
	return err
}

func (s *selector) empty() bool { return len(s.requirements) == 0 && s.when == nil }

// test gives the first part that misses, or else all that matched.
func (s *selector) test(scope expr.Scope) (selected bool, reason string, err error) {
	switch {
	case s.all:
		return true, "it selects all nodes", nil
	case s.empty():
		return false, "it has no selector, so it selects nothing", nil
	}
	var matched []string
	for _, requirement := range s.requirements {
		holds := requirement.Matches(labels.Set(scope.Labels))
		if reason = describe(requirement, holds, scope.Labels); !holds {
			return false, reason, nil
		}
		matched = append(matched, reason)
	}
	if s.when != nil {
		if selected, reason, err = s.when.Test(scope); err != nil {
			return false, "", invalid("spec.nodes.when", err)
		} else if !selected {
			return false, reason, nil
		}
		matched = append(matched, reason)
	}
	return true, strings.Join(matched, "; "), nil
}

func describe(requirement *labels.Requirement, holds bool, nodeLabels map[string]string) string {
	key := requirement.Key()
	saw := "there is no label " + key
	if value, found := nodeLabels[key]; found {
		saw = fmt.Sprintf("label %s is %q", key, value)
	}
	if holds && requirement.Operator() == selection.Equals {
		return saw
	}
	return fmt.Sprintf("%s, so %.120s is %t", saw, requirement, holds)
}
