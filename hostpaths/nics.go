package hostpaths

import (
	"fmt"
	"strconv"

	"github.com/vishvananda/netlink"
)

// NICGroup is a set of a network interface's settings that are read together.
type NICGroup string

// The link group has mtu and txQueueLength. The others are ethtool's, and use its names.
const (
	NICLink     NICGroup = "link"
	NICRings    NICGroup = "rings"
	NICChannels NICGroup = "channels"
	NICCoalesce NICGroup = "coalesce"
	NICOffloads NICGroup = "offloads"
)

// NICSetting is one number of a network interface. An offload is 0 or 1.
type NICSetting struct {
	Value uint32 `json:"value"`
	Max   uint32 `json:"max,omitempty"` // Zero where the kernel gives none.
	Fixed bool   `json:"fixed,omitempty"`
}

// NICSettings reads one group of an interface's settings.
func (r *Root) NICSettings(nic string, group NICGroup) (map[string]NICSetting, error) {
	if r.simulator != nil {
		return track(r.reads, func() (map[string]NICSetting, error) { return r.simulator.NICSettings(nic, group) })
	}
	return Ask(r, "nic/"+nic+"/"+string(group), func() (map[string]NICSetting, error) {
		if group != NICLink {
			return readEthtool(nic, group)
		}
		mtu, err := r.linkNumber(nic, "mtu")
		if err != nil {
			return nil, err
		}
		length, err := r.linkNumber(nic, "tx_queue_len")
		return map[string]NICSetting{"mtu": {Value: mtu}, "txQueueLength": {Value: length}}, err
	})
}

// SetNIC changes one setting of an interface.
func (r *Root) SetNIC(nic string, group NICGroup, name string, value uint32) error {
	if r.simulator != nil {
		return r.simulator.SetNIC(nic, group, name, value)
	}
	if err := r.writable(); err != nil {
		return err
	}
	if group != NICLink {
		return writeEthtool(nic, group, name, value)
	}
	link, err := r.link(nic)
	if err != nil {
		return err
	}
	if name == "mtu" {
		return netlink.LinkSetMTU(link, int(value))
	}
	return netlink.LinkSetTxQLen(link, int(value))
}

func (r *Root) link(nic string) (netlink.Link, error) {
	index, err := r.linkNumber(nic, "ifindex")
	return &netlink.Device{LinkAttrs: netlink.LinkAttrs{Index: int(index), Name: nic}}, err
}

// linkNumber reads sysfs, because the netlink library asks for every virtual function's details, which stalls some NICs.
func (r *Root) linkNumber(nic, attribute string) (uint32, error) {
	text, err := r.Read("sys/class/net/" + nic + "/" + attribute)
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s of %s: %w", attribute, nic, err)
	}
	return uint32(number), nil
}
