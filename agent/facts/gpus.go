package facts

import (
	"slices"
	"strings"
)

const (
	vendorAMD    = "1002"
	vendorIntel  = "8086"
	vendorNVIDIA = "10de"
)

func readGPUs(_ *reader, f *findings) {
	f.GPUs = []GPU{}
	for _, d := range f.PCI {
		if d.isGPU() {
			f.GPUs = append(f.GPUs, GPU{
				Address: d.Address, Vendor: d.Vendor, Device: d.Device, Driver: d.Driver,
				NUMANode: d.NUMANode, PCIeRoot: d.PCIeRoot, VFs: d.VFs,
			})
		}
	}
}

// isGPU goes by IDs alone, so that a GPU counts before its driver is installed and while vfio holds it. Nearly every
// server and virtual machine has a VGA device for its console, from one of many makers, so only the makers of real GPUs
// are believed on that class.
func (d PCIDevice) isGPU() bool {
	const class3D = "0302"
	switch {
	case d.Vendor == vendorAMD:
		// Instinct MI300 calls itself an accelerator. Rage XL, Radeon 7000 and ES1000 are consoles of older servers.
		return d.isAccelerator() || d.isDisplay() && !slices.Contains([]string{"4752", "5159", "515e"}, d.Device)
	case d.Vendor == vendorIntel && d.Address == "0000:00:02.0" && d.Class != class3D:
		return false
	}
	return d.Class == class3D || d.isDisplay() && gpuVendor(d.Vendor) != ""
}

func gpuVendor(id string) string {
	return map[string]string{vendorAMD: "amd", vendorIntel: "intel", vendorNVIDIA: "nvidia", "1ed5": "moore-threads"}[id]
}

// readAlignment looks at PCI functions rather than interfaces, which come and go with drivers and move into pods.
func readAlignment(_ *reader, f *findings) {
	// Where all CPUs are on one node, firmware often names no node for a device.
	nodeOf := func(d PCIDevice) int {
		if f.NUMA.WithCPUs == 1 {
			return 0
		}
		return d.NUMANode
	}
	type place struct {
		node       int
		kind, name string
	}
	// placesOf goes from near to far. A shared root means nothing without a node: a virtual machine has only one root.
	placesOf := func(d PCIDevice) (places []place) {
		node := nodeOf(d)
		if port := rootPort(f.functions[d.Address].dir); port != "" {
			places = append(places, place{node, SharesSwitch, port})
		}
		if node != NoNUMANode && d.PCIeRoot != "" {
			places = append(places, place{node, SharesRoot, d.PCIeRoot})
		}
		if node != NoNUMANode {
			places = append(places, place{node, SharesNUMA, ""})
		}
		return places
	}
	withNIC := map[place]bool{}
	for _, d := range f.PCI {
		if d.isNetwork() {
			for _, p := range placesOf(d) {
				withNIC[p] = true
			}
		}
	}
	f.GPUs = amend(f.GPUs, func(gpu *GPU) {
		places := placesOf(PCIDevice{Address: gpu.Address, NUMANode: gpu.NUMANode, PCIeRoot: gpu.PCIeRoot})
		nearest := slices.IndexFunc(places, func(p place) bool { return withNIC[p] })
		gpu.NearestNIC, gpu.NICAligned = SharesNothing, nearest >= 0
		if gpu.NICAligned {
			gpu.NearestNIC = places[nearest].kind
		}
	})
}

// rootPort is the topmost bridge above a function. Two devices under one root port are joined by a switch.
func rootPort(dir string) string {
	elements := strings.Split(dir, "/")
	if i := slices.IndexFunc(elements[:len(elements)-1], isPCIAddress); i >= 0 {
		return elements[i]
	}
	return ""
}
