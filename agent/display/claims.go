package display

import (
	"cmp"
	"slices"
	"strings"

	"hostfit.dev/hostfit/agent/claim"
)

// Entry is a label, a taint, an annotation or an extended resource, with what asked for it.
type Entry struct {
	// Text is spelled as kubectl takes it, such as key=value:NoSchedule.
	Text   string
	Source claim.Source
}

// Section is the entries of one kind, in the order of their keys.
type Section struct {
	Title   string
	Entries []Entry
}

// Sections lists what hostfit has on a Node. Labels and taints come first, even if there are none.
func Sections(record claim.Record) []Section {
	labels, taints := Section{Title: "Labels"}, Section{Title: "Taints"}
	annotations, resources := Section{Title: "Annotations"}, Section{Title: "Extended resources"}
	for _, granted := range record {
		labels.add(granted.Labels, granted.Source)
		annotations.add(granted.Annotations, granted.Source)
		resources.add(granted.Resources, granted.Source)
		for _, taint := range granted.Taints {
			core := taint.Core()
			taints.Entries = append(taints.Entries, Entry{core.ToString(), granted.Source})
		}
	}
	rare := slices.DeleteFunc([]Section{annotations, resources}, func(s Section) bool { return len(s.Entries) == 0 })
	sections := append([]Section{labels, taints}, rare...)
	for _, section := range sections {
		slices.SortStableFunc(section.Entries, func(a, b Entry) int { return cmp.Compare(a.key(), b.key()) })
	}
	return sections
}

func (s *Section) add(values map[string]string, source claim.Source) {
	for key, value := range values {
		s.Entries = append(s.Entries, Entry{key + "=" + value, source})
	}
}

func (e Entry) key() string {
	key, _, _ := strings.Cut(e.Text, "=")
	return key
}
