// Package validate checks rules and profiles with no host and no cluster. The webhook and `hostfit validate` both go
// through it, and it goes through the compilers that the agent and `hostfit plan` use, so all give the same message.
//
// It may import the agent's pure stages and tuning's spec and knobs.
package validate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/rules"
	"hostfit.dev/hostfit/agent/selection"
	"hostfit.dev/hostfit/tuning/knobs"
	"hostfit.dev/hostfit/tuning/spec"
)

// Result is what is wrong with one object. At most one of its fields is set.
type Result struct {
	// Err is wrong on any host, whatever other objects there are.
	Err error
	// Warning is wrong for now, and a change to another object can mend it.
	Warning error
}

// Rules checks rules that are applied together. existing has the cluster's, which those of the same name replace.
// The results are in the order of the objects.
func Rules(objects []*api.Object, existing []*rules.Rule, policy claim.Policy) []Result {
	applied := make([]*rules.Rule, len(objects))
	names := map[string]bool{}
	for i, object := range objects {
		applied[i], names[object.Name] = rules.Compile(object, policy), true
	}
	kept := slices.DeleteFunc(slices.Clone(existing), func(rule *rules.Rule) bool { return names[rule.Name] })
	alone, together := rules.NewSet(applied), rules.NewSet(slices.Concat(applied, kept))

	results := make([]Result, len(objects))
	for i, rule := range applied {
		if results[i].Err = alone.Err(rule); results[i].Err == nil {
			results[i].Warning = together.Err(rule)
		}
	}
	return results
}

// Profiles is like Rules for TuningProfiles.
func Profiles(objects, existing []*api.Object) []Result {
	byName := map[string]*api.Object{}
	for _, object := range existing {
		byName[object.Name] = object
	}
	alone := selection.Compile(withIncludes(objects, emptyUnlessBuiltin), &selection.Values{})
	together := selection.Compile(withIncludes(objects, func(name string) *api.Object { return byName[name] }), &selection.Values{})

	results := make([]Result, len(objects))
	for i := range objects {
		if results[i].Err = ProfileErr(alone[i]); results[i].Err == nil {
			results[i].Warning = cmp.Or(together[i].Err, knobs.Check(together[i].Tuning))
		}
	}
	return results
}

// ProfileErr says why nodes would refuse a compiled profile. One with no selector needs no waivers of its own, since
// those of a profile that includes it count.
func ProfileErr(profile *selection.Profile) error {
	if profile.Err != nil {
		return profile.Err
	}
	return errors.Join(slices.DeleteFunc(Split(knobs.Check(profile.Tuning)), func(err error) bool {
		return errors.Is(err, knobs.ErrGuarded) && !HasSelector(profile.Spec.Nodes)
	})...)
}

// HasSelector is false for a profile that can select no node, and is only there to be included.
func HasSelector(s api.NodeSelector) bool {
	return s.All || len(s.MatchLabels)+len(s.MatchExpressions) > 0 || strings.TrimSpace(s.When) != ""
}

// emptyUnlessBuiltin stands in for an included profile that is not at hand, so that the rest can still be checked.
func emptyUnlessBuiltin(name string) *api.Object {
	if spec.IsBuiltin(name) {
		return nil
	}
	empty := &api.Object{Spec: []byte("{}")}
	empty.Name = name
	return empty
}

// withIncludes appends the profiles that the objects include, directly or not, as far as find has them.
func withIncludes(objects []*api.Object, find func(name string) *api.Object) []*api.Object {
	all := slices.Clone(objects)
	seen := map[string]bool{}
	for _, object := range objects {
		seen[object.Name] = true
	}
	for i := 0; i < len(all); i++ {
		decoded, _ := api.DecodeSpec[api.TuningProfileSpec](all[i]) // Compiling it reports the error.
		for _, name := range Includes(decoded) {
			if seen[name] {
				continue
			}
			seen[name] = true
			if included := find(name); included != nil {
				all = append(all, included)
			}
		}
	}
	return all
}

// Includes names the profiles that a spec or one of its parts includes.
func Includes(profile api.TuningProfileSpec) []string {
	names := slices.Clone(profile.Include)
	for _, part := range profile.Parts {
		names = append(names, part.Include...)
	}
	return names
}

// Split gives the single errors that errors.Join has made one of.
func Split(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	switch {
	case err == nil:
		return nil
	case !ok || errors.Join(joined.Unwrap()...).Error() != err.Error(): // fmt.Errorf with two %w has that method too.
		return []error{err}
	}
	var single []error
	for _, part := range joined.Unwrap() {
		single = append(single, Split(part)...)
	}
	return single
}
