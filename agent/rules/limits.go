package rules

import (
	"fmt"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/expr"
)

// The limits on all rules together.
const (
	// MaxRules bounds the rules of a cluster. The newest ones past it are invalid.
	MaxRules = 2000
	// MaxSize bounds the sum of the rules' sizes, and so the memory that they take on each node.
	MaxSize = 200_000
	// MaxLabels bounds the labels that rules set on one node.
	MaxLabels = 2000
)

func sizeOf(spec api.NodeRuleSpec) int {
	size := expr.ConditionSize(spec.When)
	for _, values := range []map[string]string{spec.Labels, spec.Annotations, spec.ExtendedResources} {
		for _, value := range values {
			size += expr.TemplateSize(value)
		}
	}
	for _, taint := range spec.Taints {
		size += expr.TemplateSize(taint.Value)
	}
	for _, condition := range spec.Conditions {
		size += expr.TemplateSize(condition.Reason) + expr.TemplateSize(condition.Message)
	}
	return size
}

// Usage is what some rules take of the limits.
type Usage struct{ Rules, Size int }

// CheckRoom says why one more rule of some size does not fit, if it does not.
func (u Usage) CheckRoom(size int) error {
	switch {
	case u.Rules >= MaxRules:
		return fmt.Errorf("there are more than %d rules, and this is among the newest", MaxRules)
	case u.Size+size > MaxSize:
		return fmt.Errorf("its expressions count as %d characters and those of older rules as %d; all rules together may have %d", size, u.Size, MaxSize)
	}
	return nil
}
