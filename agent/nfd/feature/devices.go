package feature

import (
	"maps"
	"path"
	"strconv"
	"strings"

	"hostfit.dev/hostfit/agent/facts"
)

// readPCI lists virtual functions too: vendors' rules know a GPU or NIC that is passed to a guest by their IDs.
func readPCI(r *reader) *Set {
	physical := make(map[string]facts.PCIDevice, len(r.PCI))
	for _, device := range r.PCI {
		physical[device.Address] = device
	}
	iommu := r.asked("iommu_group/type", "iommu/intel-iommu/version")
	set, siblings := &Set{}, map[string]Values{}
	for _, dir := range r.entries("sys/bus/pci/devices", "*") {
		var values Values
		if device, listed := physical[path.Base(dir)]; listed {
			values = r.physicalFunction(dir, device)
		} else if parent, err := r.root.Readlink(dir + "/physfn"); r.found(err) {
			// The virtual functions of one device all have the same IDs.
			if siblings[parent] == nil {
				siblings[parent] = r.virtualFunction(dir)
			}
			values = siblings[parent]
		}
		if values == nil {
			continue // It came or went since the scan, and the next scan is on its way.
		}
		if len(iommu) > 0 {
			values = r.fill(maps.Clone(values), dir, iommu...)
		}
		set.Instances = append(set.Instances, values)
	}
	return set
}

func (r *reader) physicalFunction(dir string, device facts.PCIDevice) Values {
	values := Values{
		"class": device.Class, "vendor": device.Vendor, "device": device.Device,
		"subsystem_vendor": device.SubsystemVendor, "subsystem_device": device.SubsystemDevice,
	}
	// A device that knows SR-IOV has the file even when firmware allows it no functions.
	if device.MaxVFs > 0 || r.has(dir+"/sriov_totalvfs") {
		values["sriov_totalvfs"] = strconv.Itoa(device.MaxVFs)
	}
	return values
}

func (r *reader) virtualFunction(dir string) Values {
	values := r.fill(Values{}, dir, "class", "vendor", "device", "subsystem_vendor", "subsystem_device")
	if len(values) == 0 {
		return nil
	}
	for name, id := range values {
		// The class has two more digits, for the programming interface.
		id = strings.TrimPrefix(id, "0x")
		values[name] = id[:min(4, len(id))]
	}
	return values
}

// readUSB lists hubs too. A device that leaves the class to its interfaces is listed once for each of them.
func readUSB(r *reader) *Set {
	const perInterface = "00"
	set := &Set{}
	for _, product := range r.entries("sys/bus/usb/devices", "*/idProduct") {
		dir := path.Dir(product)
		device := r.fill(Values{"vendor": r.text(dir + "/idVendor"), "device": r.text(product)}, dir, r.asked("serial")...)
		classes := []string{r.text(dir + "/bDeviceClass")}
		if classes[0] == perInterface {
			classes = nil
			for _, file := range r.entries(dir, "*:*/bInterfaceClass") {
				classes = append(classes, r.text(file))
			}
		}
		for _, class := range classes {
			device["class"] = class
			set.Instances = append(set.Instances, maps.Clone(device))
		}
	}
	return set
}

func readNVDIMMs(r *reader) *Set {
	set := &Set{}
	for _, dir := range r.entries("sys/bus/nd/devices", "*") {
		set.Instances = append(set.Instances, r.fill(named(dir), dir, append(r.asked("mode"), "devtype")...))
	}
	return set
}

// readBlockDevices lists loop, RAM and mapped devices too.
func readBlockDevices(r *reader) *Set {
	set, files := &Set{}, append(r.asked("dax", "nr_zones", "zoned"), "rotational")
	for _, dir := range r.entries("sys/block", "*") {
		set.Instances = append(set.Instances, r.fill(named(dir), dir+"/queue", files...))
	}
	return set
}

// readInterfaces lists the network interfaces that have a device behind them, or those that have none.
func readInterfaces(hardware bool) func(*reader) *Set {
	return func(r *reader) *Set {
		set, own, devices := &Set{}, r.asked("operstate", "speed", "mtu"), r.asked("sriov_numvfs", "sriov_totalvfs")
		for _, dir := range r.entries("sys/class/net", "*") {
			if path.Base(dir) != "bonding_masters" && r.has(dir+"/device") == hardware {
				set.Instances = append(set.Instances, r.fill(r.fill(named(dir), dir, own...), dir+"/device", devices...))
			}
		}
		return set
	}
}

func readPorts(r *reader) *Set {
	set := &Set{}
	for _, nic := range r.NICs {
		set.Instances = append(set.Instances, Values{"sriov_numvfs": strconv.Itoa(nic.VFs), "sriov_totalvfs": strconv.Itoa(nic.MaxVFs)})
	}
	return set
}

func named(dir string) Values { return Values{"name": path.Base(dir)} }
