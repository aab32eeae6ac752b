package display

import (
	"cmp"
	"maps"
	"slices"

	"hostfit.dev/hostfit/agent/claim"
)

// Entry is a label, a taint, an annotation or an extended resource, with what asks for it.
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

// Sections lists what the claims ask for. Where two ask for one key the first
// has it, as on the Node. Kinds that nothing asks for are left out.
func Sections(claims []claim.Claim) []Section {
	labels, taints, annotations, resources := entries{}, entries{}, entries{}, entries{}
	for _, c := range claims {
		labels.addAll(c.Labels, c.Source)
		annotations.addAll(c.Annotations, c.Source)
		resources.addAll(c.Resources, c.Source)
		for _, taint := range c.Taints {
			text := taint.Key
			if taint.Value != "" {
				text += "=" + taint.Value
			}
			taints.add(taint.Key+":"+string(taint.Effect), Entry{text + ":" + string(taint.Effect), c.Source})
		}
	}
	sections := []Section{labels.section("Labels"), taints.section("Taints"), annotations.section("Annotations"), resources.section("Extended resources")}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Entries) == 0 })
}

type entries map[string]Entry

func (e entries) add(key string, entry Entry) { e[key] = cmp.Or(e[key], entry) }

func (e entries) addAll(values map[string]string, source claim.Source) {
	for key, value := range values {
		e.add(key, Entry{key + "=" + value, source})
	}
}

func (e entries) section(title string) Section {
	section := Section{Title: title}
	for _, key := range slices.Sorted(maps.Keys(e)) {
		section.Entries = append(section.Entries, e[key])
	}
	return section
}
