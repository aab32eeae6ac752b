// Package decide joins the pure stages of the loop: from facts, labels, rules
// and profiles to what a node should have. The agent and every command that
// predicts it go through here, so they cannot disagree.
//
// It may import api, claim, expr, rules, selection and tuning/spec. It touches neither the host nor the cluster.
package decide

import (
	"bytes"
	"slices"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/expr"
	"hostfit.dev/hostfit/agent/rules"
	"hostfit.dev/hostfit/agent/selection"
	"hostfit.dev/hostfit/tuning/spec"
)

// Catalog is the compiled rules and profiles.
type Catalog struct {
	Rules    *rules.Set
	Profiles []*selection.Profile
	Values   *selection.Values

	policy   claim.Policy
	compiled map[string]compiledRule
}

type compiledRule struct {
	spec []byte
	rule *rules.Rule
	// fits is false for a rule past the limits, of which only the size is known.
	fits bool
}

// NewCatalog makes an empty catalog whose rules may write the keys that the policy allows.
func NewCatalog(policy claim.Policy) *Catalog {
	return &Catalog{policy: policy, Rules: rules.NewSet(nil), Values: &selection.Values{}}
}

// SetRules replaces the rules. Only those that changed are compiled.
func (c *Catalog) SetRules(objects []*api.Object) {
	compiled := make(map[string]compiledRule, len(objects))
	all := make([]*rules.Rule, len(objects))
	var older rules.Usage
	for i, object := range slices.SortedStableFunc(slices.Values(objects), api.OldestFirst) {
		entry, found := c.compiled[object.Name]
		if !found || !bytes.Equal(entry.spec, object.Spec) || !entry.fits && older.CheckRoom(entry.rule.Size) == nil {
			entry = compiledRule{spec: object.Spec, rule: rules.CompileAfter(older, object, c.policy)}
		}
		err := older.CheckRoom(entry.rule.Size)
		if entry.fits = err == nil; entry.fits {
			older.Size += entry.rule.Size
		} else {
			entry.rule = &rules.Rule{Name: object.Name, Size: entry.rule.Size, Err: err}
		}
		compiled[object.Name], all[i] = entry, entry.rule
		older.Rules++
	}
	c.compiled, c.Rules = compiled, rules.NewSet(all)
}

// SetProfiles replaces the profiles.
func (c *Catalog) SetProfiles(objects []*api.Object) {
	c.Values = &selection.Values{}
	c.Profiles = selection.Compile(objects, c.Values)
}

// Keep has the facts read that the profiles stored on a host need, whatever their objects now say. Call it after SetProfiles.
func (c *Catalog) Keep(stored []spec.Profile) {
	for _, profile := range stored {
		_ = c.Values.Check(profile) // The engine reports an error when it comes to that value.
	}
}

// Wants reports whether anything reads the fact at a path, so that costly probes run only where they are needed.
func (c *Catalog) Wants(path string) bool {
	reads := func(r *expr.Reads) bool { return r.Fact(path) }
	return reads(&c.Values.Reads) ||
		slices.ContainsFunc(c.Rules.All(), func(rule *rules.Rule) bool { return reads(&rule.Reads) }) ||
		slices.ContainsFunc(c.Profiles, func(profile *selection.Profile) bool { return reads(profile.Reads()) })
}

// Decision is what a node should have.
type Decision struct {
	rules.Derivation
	// Choices has one entry per profile, in the catalog's order.
	Choices []selection.Choice
}

// Force has profiles selected whatever their selectors say.
func (d Decision) Force(names []string) {
	for i := range d.Choices {
		if c := &d.Choices[i]; slices.Contains(names, c.Name) {
			c.Selected, c.Reason, c.Unknown = true, "it was asked for by name", nil
		}
	}
}

// Decide derives the node's labels and taints, then selects its profiles.
func (c *Catalog) Decide(in rules.Input) Decision {
	in.Policy = c.policy
	d := Decision{Derivation: c.Rules.Derive(in)}
	for _, profile := range c.Profiles {
		d.Choices = append(d.Choices, profile.Select(d.View))
	}
	return d
}
