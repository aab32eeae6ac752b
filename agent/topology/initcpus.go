package topology

import (
	"maps"
	"slices"
	"time"

	"k8s.io/utils/cpuset"

	"hostfit.dev/hostfit/agent/kubelet"
	"hostfit.dev/hostfit/hostpaths"
	"hostfit.dev/hostfit/hostpaths/cpulist"
)

const (
	// poolLag is how long the shared pool may take to follow the pods: three of kubelet's default cpuManagerReconcilePeriod.
	poolLag = 30 * time.Second
	// The pool is read at the first pace while it may be following the pods, and otherwise at the second.
	busyPoolPeriod, idlePoolPeriod = 2 * time.Second, time.Minute
)

// initCPUFinder finds the CPUs that kubelet keeps for init containers. It keeps them for the life of the pod, and
// leaves them out of its answer. They show as CPUs that no container is listed with and that are missing from the shared
// pool, which is the cpuset that kubelet gives to every container without CPUs of its own.
type initCPUFinder struct {
	// unshared gives those of some CPUs that are not in the shared pool.
	unshared func(cpuset.CPUSet) cpuset.CPUSet

	answer *kubelet.Resources
	// changedAt is when the answer last changed, and readAt when the pool was last read.
	changedAt, readAt time.Time
	// outsidePool has the allocatable CPUs that were not in the pool then.
	outsidePool cpuset.CPUSet
	// releasing has the CPUs of pods that have ended, and when they should be back in the pool.
	releasing map[int]time.Time
	// found has each CPU with the pods that it may be kept for: those whose own CPUs left the pool at the same time.
	found map[int][]podName
	// cpus are the keys of found.
	cpus cpuset.CPUSet
}

func newInitCPUFinder(unshared func(cpuset.CPUSet) cpuset.CPUSet) *initCPUFinder {
	return &initCPUFinder{unshared: unshared, answer: &kubelet.Resources{}, releasing: map[int]time.Time{}, found: map[int][]podName{}}
}

// find is called with each settled answer, and reads the pool when that is due.
func (f *initCPUFinder) find(now time.Time, answer *kubelet.Resources) cpuset.CPUSet {
	changed := answer != f.answer
	if changed {
		f.followPods(now, answer)
	}
	period := idlePoolPeriod
	if now.Sub(f.changedAt) < poolLag+2*busyPoolPeriod {
		period = busyPoolPeriod
	}
	due := now.Sub(f.readAt) >= period
	if due {
		f.readPool(now)
	}
	if changed || due {
		f.cpus = cpuset.New(slices.Collect(maps.Keys(f.found))...)
	}
	return f.cpus
}

// followPods frees CPUs as soon as their pods end, which is before the pool shows it.
func (f *initCPUFinder) followPods(now time.Time, answer *kubelet.Resources) {
	for _, cpu := range heldCPUs(f.answer.Pods...) {
		f.releasing[cpu] = now.Add(poolLag)
	}
	running := podNames(answer)
	for cpu, pods := range f.found {
		if len(running) == 0 || len(pods) > 0 && !running.HasAny(pods...) {
			delete(f.found, cpu)
			f.releasing[cpu] = now.Add(poolLag)
		}
	}
	for _, cpu := range heldCPUs(answer.Pods...) {
		delete(f.releasing, cpu)
		delete(f.found, cpu)
	}
	f.answer, f.changedAt = answer, now
}

func (f *initCPUFinder) readPool(now time.Time) {
	allocatable, held := cpuset.New(f.answer.Allocatable.CPUs...), cpuset.New(heldCPUs(f.answer.Pods...)...)
	outside := cpuset.New()
	if !allocatable.IsEmpty() && len(f.answer.Pods) > 0 {
		outside = f.unshared(allocatable)
	}
	var newcomers []podName
	for _, pod := range f.answer.Pods {
		if slices.ContainsFunc(heldCPUs(pod), func(cpu int) bool { return outside.Contains(cpu) && !f.outsidePool.Contains(cpu) }) {
			newcomers = append(newcomers, podName{pod.Namespace, pod.Name})
		}
	}
	maps.DeleteFunc(f.releasing, func(cpu int, deadline time.Time) bool { return !outside.Contains(cpu) || !now.Before(deadline) })
	maps.DeleteFunc(f.found, func(cpu int, _ []podName) bool { return !outside.Contains(cpu) })
	for _, cpu := range outside.Difference(held).UnsortedList() {
		_, known := f.found[cpu]
		if _, releasing := f.releasing[cpu]; !known && !releasing {
			f.found[cpu] = newcomers
		}
	}
	f.outsidePool, f.readAt = outside, now
}

// outsideSharedPool gives those of some CPUs that no Burstable or BestEffort container may run on. It takes the union
// of their cpusets, since a runtime may pin some of its own more narrowly. Where none can be read it gives no CPU.
func outsideSharedPool(root *hostpaths.Root, cpus cpuset.CPUSet) cpuset.CPUSet {
	lists := root.ContainerSettings(hostpaths.SharingPods, "cpuset.cpus")
	if len(lists) == 0 {
		return cpuset.New()
	}
	for _, list := range lists {
		shared, err := cpulist.Parse(list)
		if err != nil {
			return cpuset.New()
		}
		cpus = cpus.Difference(shared)
	}
	return cpus
}
