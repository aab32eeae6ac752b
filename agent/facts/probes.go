package facts

type probe struct {
	fills, needs []string
	lasts        lifetime
	onDemand     bool
	read         func(*reader, *findings)
}
type lifetime int

const (
	untilUevent lifetime = iota + 1
	untilReboot
)

type findings struct{ Facts }

func probes() []probe                    { return nil }
func gpuVendor(string) string            { return "" }
func (d PCIDevice) isNetwork() bool      { return d.Class[:2] == "02" }
func (d PCIDevice) isSRIOVNetwork() bool { return d.isNetwork() && d.MaxVFs > 0 }
func (d PCIDevice) isNVMe() bool         { return d.Class == "0108" }
