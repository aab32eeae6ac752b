package publish

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"hostfit.dev/hostfit/agent/api"
)

// patch is the body of a request that changes a Node.
type patch interface {
	empty() bool
	route() (kind types.PatchType, subresource []string)
}

// edits is a map in a merge patch, where null removes an entry.
type edits map[string]*string

func (e edits) apply(change Change) {
	if e[change.Name] = &change.To; change.Removed {
		e[change.Name] = nil
	}
}

// nodePatch is a JSON merge patch. It carries the resourceVersion because
// spec.taints is replaced whole, and because ownership was judged on that version.
type nodePatch struct {
	Metadata struct {
		ResourceVersion string `json:"resourceVersion"`
		Labels          edits  `json:"labels,omitempty"`
		Annotations     edits  `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec *taintsPatch `json:"spec,omitempty"`
}

type taintsPatch struct {
	Taints []corev1.Taint `json:"taints"`
}

// newNodePatch makes the changes and sets annotations, where an empty value removes one.
func newNodePatch(node *corev1.Node, changes []Change, annotations map[string]string) *nodePatch {
	p := &nodePatch{}
	p.Metadata.ResourceVersion, p.Metadata.Labels, p.Metadata.Annotations = node.ResourceVersion, edits{}, edits{}
	for _, change := range changes {
		switch change.Kind {
		case Label:
			p.Metadata.Labels.apply(change)
		case Annotation:
			p.Metadata.Annotations.apply(change)
		case Taint:
			if p.Spec == nil {
				p.Spec = &taintsPatch{Taints: slices.Clone(node.Spec.Taints)}
			}
			p.Spec.apply(change)
		case Resource: // These are in the status.
		}
	}
	for name, value := range annotations {
		if node.Annotations[name] != value {
			p.Metadata.Annotations.apply(Change{Key: Key{Name: name}, To: value, Removed: value == ""})
		}
	}
	return p
}

func (*nodePatch) route() (types.PatchType, []string) { return types.MergePatchType, nil }

func (p *nodePatch) empty() bool {
	return len(p.Metadata.Labels)+len(p.Metadata.Annotations) == 0 && p.Spec == nil
}

func (p *taintsPatch) apply(change Change) {
	taint := corev1.Taint{Key: change.Name, Value: change.To, Effect: change.Effect}
	p.Taints = slices.DeleteFunc(p.Taints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) })
	if !change.Removed {
		p.Taints = append(p.Taints, taint)
	}
}

// statusPatch is a strategic merge patch, so that kubelet's conditions are left as they are.
type statusPatch struct {
	Status struct {
		Capacity    edits            `json:"capacity,omitempty"`
		Allocatable edits            `json:"allocatable,omitempty"`
		Conditions  []conditionPatch `json:"conditions,omitempty"`
	} `json:"status"`
}

type conditionPatch struct {
	Type corev1.NodeConditionType `json:"type"`
	// Directive is "delete" to remove the condition.
	Directive string `json:"$patch,omitempty"`
	Condition
	Heartbeat  metav1.Time `json:"lastHeartbeatTime,omitzero"`
	Transition metav1.Time `json:"lastTransitionTime,omitzero"`
}

// Condition is the HostTuned condition. The zero value stands for none.
type Condition struct {
	Status  corev1.ConditionStatus `json:"status,omitempty"`
	Reason  string                 `json:"reason,omitempty"`
	Message string                 `json:"message,omitempty"`
}

// newStatusPatch makes the changes to extended resources.
func newStatusPatch(changes []Change) *statusPatch {
	resources := edits{}
	for _, change := range changes {
		if change.Kind == Resource {
			resources.apply(change)
		}
	}
	p := &statusPatch{}
	p.Status.Capacity, p.Status.Allocatable = resources, resources
	return p
}

func (p *statusPatch) setCondition(node *corev1.Node, wanted Condition) {
	current := FindCondition(node, api.HostTuned)
	now := metav1.Now()
	switch {
	case wanted == Condition{current.Status, current.Reason, current.Message}:
	case wanted == Condition{}:
		p.Status.Conditions = []conditionPatch{{Type: api.HostTuned, Directive: "delete"}}
	case wanted.Status == current.Status:
		p.Status.Conditions = []conditionPatch{{Type: api.HostTuned, Condition: wanted, Heartbeat: now}}
	default:
		p.Status.Conditions = []conditionPatch{{Type: api.HostTuned, Condition: wanted, Heartbeat: now, Transition: now}}
	}
}

func (*statusPatch) route() (types.PatchType, []string) {
	return types.StrategicMergePatchType, []string{"status"}
}

func (p *statusPatch) empty() bool { return len(p.Status.Capacity)+len(p.Status.Conditions) == 0 }

// FindCondition gives one of a Node's conditions, or the zero value.
func FindCondition(node *corev1.Node, kind corev1.NodeConditionType) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.NodeCondition{}
}
