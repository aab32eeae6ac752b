package publish

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
)

// Kind is one of the four kinds of thing that hostfit puts on a Node.
type Kind string

// The kinds of Key.
const (
	Label      Kind = "label"
	Annotation Kind = "annotation"
	Resource   Kind = "extended resource"
	Taint      Kind = "taint"
)

// Key is a place on a Node that holds one value. It lets one piece of logic own all four kinds.
type Key struct {
	Kind Kind
	Name string
	// Effect is part of a taint's identity.
	Effect corev1.TaintEffect
}

func (k Key) String() string { return k.with("") }

func (k Key) with(value string) string {
	text := string(k.Kind) + " " + k.Name
	if value != "" {
		text += "=" + value
	}
	if k.Effect != "" {
		text += ":" + string(k.Effect)
	}
	return text
}

func (k Key) put(out *claim.Output, value string) {
	set := func(entries *map[string]string) {
		if *entries == nil {
			*entries = map[string]string{}
		}
		(*entries)[k.Name] = value
	}
	switch k.Kind {
	case Label:
		set(&out.Labels)
	case Annotation:
		set(&out.Annotations)
	case Resource:
		set(&out.Resources)
	case Taint:
		out.Taints = append(out.Taints, api.Taint{Key: k.Name, Value: value, Effect: k.Effect})
	}
}

func entriesOf(out claim.Output) map[Key]string {
	entries := make(map[Key]string, len(out.Labels))
	for name, value := range out.Labels {
		entries[Key{Kind: Label, Name: name}] = value
	}
	for name, value := range out.Annotations {
		entries[Key{Kind: Annotation, Name: name}] = value
	}
	for name, value := range out.Resources {
		// The API server stores 1024Mi as 1Gi, which must not look like a change.
		if amount, err := resource.ParseQuantity(value); err == nil {
			value = amount.String()
		}
		entries[Key{Kind: Resource, Name: name}] = value
	}
	for _, taint := range out.Taints {
		entries[Key{Kind: Taint, Name: taint.Key, Effect: taint.Effect}] = taint.Value
	}
	return entries
}

// outputOf lists all that is on a Node, whoever put it there.
func outputOf(node *corev1.Node) claim.Output {
	out := claim.Output{Labels: node.Labels, Annotations: node.Annotations, Resources: map[string]string{}}
	for name, amount := range node.Status.Capacity {
		out.Resources[string(name)] = amount.String()
	}
	for _, taint := range node.Spec.Taints {
		out.Taints = append(out.Taints, api.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	return out
}
