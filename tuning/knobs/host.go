package knobs

import (
	"errors"

	"k8s.io/utils/cpuset"

	"hostfit.dev/hostfit/hostpaths"
	"hostfit.dev/hostfit/tuning/spec"
)

// ErrUnknown is wrapped by an error that comes from a failed probe. What depends on it stays exactly as it is.
var ErrUnknown = errors.New("unknown")

// Host is the machine to tune.
type Host struct {
	Root      *hostpaths.Root
	Hardware  Hardware
	Evaluator Evaluator
	// MemoryManagerPolicy is kubelet's, where that is known.
	MemoryManagerPolicy string
}

// Hardware is what discovery found. Each group has an error, which wraps [ErrUnknown], for when its probe failed.
type Hardware struct {
	Nodes       []NUMANode
	Cores       []cpuset.CPUSet // The online threads of each core.
	TopologyErr error

	NICs    []Device
	NICsErr error

	Disks    []Device
	DisksErr error
}

// NUMANode is a NUMA node. A kernel without NUMA has one, with everything in it.
type NUMANode struct {
	ID          int
	CPUs        cpuset.CPUSet
	MemoryBytes int64
}

// Device is a physical disk or network interface.
type Device struct {
	Name, Driver string
	NUMANode     int // -1 when the kernel gives none.
	USB          bool
}

// Evaluator runs expressions over the host's facts. A condition gives "true" or "false". An Evaluator never changes its
// answers: other facts make another Evaluator.
type Evaluator interface {
	Evaluate(e spec.Expression, device string) (string, error)
}
