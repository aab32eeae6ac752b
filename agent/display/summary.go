package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hostfit.dev/hostfit/agent/facts"
)

// summary has a row for each part of the host about which something is known.
func summary(host *facts.Facts) []Row {
	cpu, kernel, system := host.CPU, host.Kernel, host.System
	offline := parse(cpu.Present).Difference(parse(cpu.Online))
	rows := []Row{
		{Kind: "Machine", Detail: join(", ",
			join(" ", when(!strings.HasPrefix(system.Product, system.Vendor), system.Vendor), system.Product),
			when(system.Virtual, join(" ", when(system.Hypervisor != "other", system.Hypervisor), "virtual machine")))},
		{Kind: "System", Detail: join(", ",
			cmp.Or(host.OS.Name, join(" ", host.OS.ID, host.OS.VersionID)),
			when(kernel.Release != "", "Linux "+kernel.Release), kernel.Machine, when(kernel.Realtime, "real-time"))},
		{Kind: "CPU", Detail: cpu.Model},
		{Kind: when(cpu.Model == "", "CPU"), Detail: join(", ",
			some(cpu.Sockets, "socket"), some(cpu.Cores, "core"), some(cpu.Threads, "thread"),
			when(cpu.Online != "" && !offline.IsEmpty(), count(offline.Size(), "CPU")+" offline"))},
		{Kind: "Memory", Detail: join(", ",
			when(host.Memory.TotalBytes > 0, size(host.Memory.TotalBytes)),
			some(len(host.NUMA.Nodes), "NUMA node")+when(host.NUMA.WithCPUs < len(host.NUMA.Nodes), fmt.Sprintf(" (%d with CPUs)", host.NUMA.WithCPUs)),
			when(host.Memory.SwapBytes > 0, size(host.Memory.SwapBytes)+" of swap"))},
		{Kind: "Devices", Detail: join(", ", some(len(host.GPUs), "GPU"), some(len(host.NICs), "NIC"), some(len(host.Disks), "disk"))},
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return row.Detail == "" })
}
