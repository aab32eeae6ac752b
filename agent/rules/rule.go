// Package rules compiles NodeRules and derives claims from them and from the
// hardware. Derive is a pure function: it reads neither the host nor the cluster.
//
// It may import api, claim, expr, facts, and tuning for its FieldError.
package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/expr"
	"hostfit.dev/hostfit/tuning/spec"
)

// MaxOutputs bounds the labels of one rule, and likewise its taints, annotations and extended resources.
const MaxOutputs = 100

// Rule is a compiled NodeRule.
type Rule struct {
	Name string
	Spec api.NodeRuleSpec
	// Err is why the rule is invalid on every node.
	Err error
	// Size is that of its expressions, in characters.
	Size int
	// Reads covers spec.when and every value.
	Reads expr.Reads
	// Digest covers the whole spec, and UnmatchedDigest only what matters to a node that the rule does not match. An
	// edit of the rest then costs such a node no write.
	Digest, UnmatchedDigest api.SpecDigest

	when *expr.Condition
	// keys are those of its labels, sorted. An invalid rule has them too.
	keys                           []string
	labels, annotations, resources []value
	taints                         []value
	conditions                     []condition
}

// value is one computed value of a rule.
type value struct {
	key, field string
	template   *expr.Template
	check      func(string) error
}

// Compile checks a NodeRule on its own. The result is never nil: an invalid rule has its Err set.
func Compile(object *api.Object, policy claim.Policy) *Rule {
	return CompileAfter(Usage{}, object, policy)
}

// CompileAfter is Compile for a rule that must also fit beside older ones. One that does not is never parsed.
func CompileAfter(older Usage, object *api.Object, policy claim.Policy) *Rule {
	r := &Rule{Name: object.Name}
	r.Spec, r.Err = api.DecodeSpec[api.NodeRuleSpec](object)
	r.Size = sizeOf(r.Spec)
	if err := older.CheckRoom(r.Size); err != nil {
		return &Rule{Name: r.Name, Size: r.Size, Err: err}
	}
	r.Digest, r.UnmatchedDigest = api.NewSpecDigest(r.Name, r.Spec), api.NewSpecDigest(r.Name, r.Spec.When, r.Spec.For, r.Spec.Conditions)
	r.keys = slices.Sorted(maps.Keys(r.Spec.Labels))
	if r.Err == nil {
		if len(validation.IsDNS1123Subdomain(r.Name)) > 0 {
			r.invalid("metadata.name", errors.New("it may have up to 253 lower-case letters, digits, '-' and '.'"))
		}
		r.compileWhen()
		r.labels = r.compileMap("spec.labels", r.Spec.Labels, policy, claim.CheckValue)
		r.annotations = r.compileMap("spec.annotations", r.Spec.Annotations, policy, claim.CheckAnnotation)
		r.resources = r.compileMap("spec.extendedResources", r.Spec.ExtendedResources, policy, claim.CheckQuantity)
		r.compileTaints(policy)
		r.compileConditions(policy)
		r.checkDelays()
	}
	return r
}

// Source is the name under which the rule makes its claim.
func (r *Rule) Source() claim.Source { return claim.From(claim.Rule, r.Name) }

// invalid marks the rule as invalid because of a field, unless err is nil. The first error stays.
func (r *Rule) invalid(field string, err error) {
	if err != nil && r.Err == nil {
		r.Err = &spec.FieldError{Field: field, Err: err}
	}
}

func (r *Rule) compileWhen() {
	if strings.TrimSpace(r.Spec.When) == "" {
		r.invalid("spec.when", errors.New(`is required; "true" matches every node`))
		return
	}
	var err error
	if r.when, err = expr.NewCondition(r.Spec.When, expr.Labels); err != nil {
		r.invalid("spec.when", err)
		return
	}
	r.Reads.Add(r.when.Reads)
}

func (r *Rule) compileMap(field string, entries map[string]string, policy claim.Policy, check func(string) error) []value {
	if !r.checkCount(field, len(entries)) {
		return nil
	}
	var values []value
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		path := field + "[" + key + "]"
		r.invalid(path, policy.CheckKey(key))
		values = append(values, r.compileValue(value{key: key, field: path, check: check}, entries[key]))
	}
	return values
}

func (r *Rule) compileTaints(policy claim.Policy) {
	if !r.checkCount("spec.taints", len(r.Spec.Taints)) {
		return
	}
	for i, taint := range r.Spec.Taints {
		path := fmt.Sprintf("spec.taints[%d]", i)
		r.invalid(path+".key", policy.CheckKey(taint.Key))
		r.invalid(path+".effect", claim.CheckEffect(taint.Effect))
		if slices.ContainsFunc(r.Spec.Taints[:i], taint.Same) {
			r.invalid(path, errors.New("an earlier taint has the same key and effect"))
		}
		if taint.Effect == corev1.TaintEffectNoExecute && r.Spec.MaxTaintedNodes == nil {
			r.invalid(path+".effect", errors.New("a NoExecute taint evicts pods, so spec.maxTaintedNodes is required"))
		}
		r.taints = append(r.taints, r.compileValue(value{field: path + ".value", check: claim.CheckValue}, taint.Value))
	}
	if limit := r.Spec.MaxTaintedNodes; limit != nil && *limit < 0 {
		r.invalid("spec.maxTaintedNodes", errors.New("cannot be negative"))
	}
}

// checkCount enforces MaxOutputs, and reports whether the rule is still valid.
func (r *Rule) checkCount(field string, count int) bool {
	if count > MaxOutputs {
		r.invalid(field, fmt.Errorf("has %d entries, and the limit is %d", count, MaxOutputs))
	}
	return r.Err == nil
}

func (r *Rule) compileValue(v value, source string) value {
	var err error
	if v.template, err = expr.NewTemplate(source, expr.Labels); err == nil {
		r.Reads.Add(v.template.Reads)
		if text, constant := v.template.Constant(); constant {
			err = v.check(text)
		}
	}
	r.invalid(v.field, err)
	return v
}
