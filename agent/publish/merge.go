// Package publish writes the agent's results to the API server: the Node's labels, taints, conditions and ownership
// record, its NodeReport and its Events. It sends nothing when nothing differs, and it leaves the keys of
// others alone, as docs/architecture.md describes under "Ownership". Each kind of object has a writer, which the agent's publish stage calls.
//
// It may import api, claim, facts, kube and tuning.
package publish

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
)

// Merged is the outcome of laying claims over a Node.
type Merged struct {
	Changes   []Change
	Conflicts []api.Conflict
	// Record is what hostfit owns once the changes are made.
	Record claim.Record
}

// ownership is a source's value for a key.
type ownership struct {
	source claim.Source
	value  string
	// overwritten is set when the value is known to be someone else's.
	overwritten bool
}

// Merge works out how claims change a Node on which hostfit owns what the
// record lists, and may adopt the keys of adopt. An earlier claim wins over a later one.
func Merge(node *corev1.Node, record claim.Record, claims []claim.Claim, adopt claim.Output) Merged {
	present, adoptable, owned := claim.OnNode(node), adopt.Entries(), ownedKeys(node, record)
	var m Merged
	claims, m.Conflicts = fitAnnotations(record, claims)

	granted := map[claim.Key]ownership{}
	for _, c := range claims {
		grant := claim.Claim{Source: c.Source, Origin: c.Origin}
		for key, wanted := range c.Entries() {
			current, exists := present[key]
			_, ours := owned[key]
			_, adopted := adoptable[key]
			first, taken := granted[key]
			switch {
			case taken && disagree(key, first.value, wanted):
				m.conflict(c.Source, key, fmt.Sprintf("%s sets it to %.63q", first.source, headOf(key, first.value)))
			case exists && !ours && !adopted:
				// Where the values agree there is nothing to report, and it stays theirs.
				if disagree(key, current, wanted) {
					m.conflict(c.Source, key, fmt.Sprintf("someone else has set it to %.63q", headOf(key, current)))
				}
			default:
				grant.Put(key, wanted)
				if !taken {
					granted[key] = ownership{source: c.Source, value: wanted}
				}
				if !taken && (!exists || current != wanted) {
					m.Changes = append(m.Changes, Change{Key: key, Source: c.Source, From: current, To: wanted, Added: !exists})
				}
			}
		}
		m.Record = append(m.Record, grant)
	}

	m.release(owned, granted, present)
	m.sort()
	return m
}

// ownedKeys lists what hostfit may change. A profile's label is always hostfit's, whoever set it: it says that the host
// is tuned, and some provisioners copy it onto a new Node before that is true.
func ownedKeys(node *corev1.Node, record claim.Record) map[claim.Key]ownership {
	owned := map[claim.Key]ownership{}
	for _, c := range record {
		for key, value := range c.Entries() {
			owned[key] = ownership{c.Source, value, slices.Contains(c.Overwritten, key)}
		}
	}
	for name, value := range node.Labels {
		if profile, found := strings.CutPrefix(name, api.ProfileLabelPrefix); found {
			owned[claim.Key{Kind: claim.KindLabel, Name: name}] = ownership{source: claim.From(claim.Profile, profile), value: value}
		}
	}
	return owned
}

// headOf gives the part of a value on which two writers must agree: of a condition, that is its status.
func headOf(key claim.Key, value string) string {
	if key.Kind == claim.KindCondition {
		return string(claim.ParseCondition(value).Status)
	}
	return value
}

func disagree(key claim.Key, a, b string) bool { return headOf(key, a) != headOf(key, b) }

// release removes the keys that were owned and are granted no more.
func (m *Merged) release(owned, granted map[claim.Key]ownership, present map[claim.Key]string) {
	for key, was := range owned {
		current, exists := present[key]
		removal := Change{Key: key, Source: was.source, From: current, Removed: true}
		// A key that now holds someone else's value has become theirs. In the status another value proves nothing:
		// kubelet zeroes resources, and the record does not hold a condition's value.
		theirs := (current != was.value || was.overwritten) && !removal.inStatus()
		if _, kept := granted[key]; exists && !kept && !theirs {
			m.Changes = append(m.Changes, removal)
		}
	}
}

// restrict drops the changes to keys that may not be touched. Such a key that should go stays in the record and is
// reported, so that it is removed once that is allowed again, or by `hostfit uninstall`. Only the keys of an extension
// that was turned off are given up, so that the program which it replaced can have them back.
func (m *Merged) restrict(desired Desired, owned claim.Record) {
	stranded := map[claim.Key]bool{}
	m.Changes = slices.DeleteFunc(m.Changes, func(c Change) bool {
		forbidden := c.Kind != claim.KindCondition && !desired.Allows(c.Name)
		stillOurs := c.Source.Kind() == claim.Rule || desired.HasExtension && c.Source.Kind() != claim.Profile
		if forbidden && c.Removed && stillOurs {
			stranded[c.Key] = true
			m.conflict(c.Source, c.Key, "hostfit set it and may no longer remove it: put its domain back in allowedPrefixes, or remove it yourself")
		}
		return forbidden
	})
	if len(stranded) > 0 {
		m.Record = m.Record.WithKeysOf(owned, stranded)
		m.sort()
	}
}

func (m *Merged) conflict(source claim.Source, key claim.Key, reason string) {
	m.Conflicts = append(m.Conflicts, api.Conflict{Source: string(source), Key: key.String(), Reason: reason})
}

func (m *Merged) sort() {
	m.Record = m.Record.Sorted()
	slices.SortFunc(m.Changes, func(a, b Change) int {
		return cmp.Or(-cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Effect, b.Effect))
	})
	slices.SortFunc(m.Conflicts, func(a, b api.Conflict) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Key, b.Key))
	})
}

// Owned is everything that hostfit has on the Node after the merge.
func (m *Merged) Owned() claim.Output {
	all := map[claim.Key]string{}
	for _, granted := range m.Record {
		maps.Copy(all, granted.Entries())
	}
	var out claim.Output
	for key, value := range all {
		out.Put(key, value)
	}
	out.SortTaints()
	return out
}
