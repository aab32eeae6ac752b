package hostpaths

import (
	"errors"
	"maps"
	"slices"

	"github.com/safchain/ethtool"
)

// ethtoolBlock is a struct that the kernel reads and writes whole, with its fields under ethtool's names.
type ethtoolBlock struct {
	values, maxima map[string]*uint32
	store          func() error
}

func loadBlock(tool *ethtool.Ethtool, nic string, group NICGroup) (ethtoolBlock, error) {
	switch group {
	case NICRings:
		r, err := tool.GetRing(nic)
		return ethtoolBlock{
			values: map[string]*uint32{"rx": &r.RxPending, "tx": &r.TxPending, "rx-mini": &r.RxMiniPending, "rx-jumbo": &r.RxJumboPending},
			maxima: map[string]*uint32{"rx": &r.RxMaxPending, "tx": &r.TxMaxPending, "rx-mini": &r.RxMiniMaxPending, "rx-jumbo": &r.RxJumboMaxPending},
			store:  func() error { _, err := tool.SetRing(nic, r); return err },
		}, err
	case NICChannels:
		c, err := tool.GetChannels(nic)
		return ethtoolBlock{
			values: map[string]*uint32{"rx": &c.RxCount, "tx": &c.TxCount, "other": &c.OtherCount, "combined": &c.CombinedCount},
			maxima: map[string]*uint32{"rx": &c.MaxRx, "tx": &c.MaxTx, "other": &c.MaxOther, "combined": &c.MaxCombined},
			store:  func() error { _, err := tool.SetChannels(nic, c); return err },
		}, err
	case NICCoalesce:
		c, err := tool.GetCoalesce(nic)
		return ethtoolBlock{values: coalesceFields(&c), store: func() error { _, err := tool.SetCoalesce(nic, c); return err }}, err
	default:
		return ethtoolBlock{}, errors.ErrUnsupported
	}
}

func coalesceFields(c *ethtool.Coalesce) map[string]*uint32 {
	return map[string]*uint32{
		"adaptive-rx": &c.UseAdaptiveRxCoalesce, "adaptive-tx": &c.UseAdaptiveTxCoalesce,
		"rx-usecs": &c.RxCoalesceUsecs, "rx-frames": &c.RxMaxCoalescedFrames,
		"tx-usecs": &c.TxCoalesceUsecs, "tx-frames": &c.TxMaxCoalescedFrames,
		"rx-usecs-irq": &c.RxCoalesceUsecsIrq, "rx-frames-irq": &c.RxMaxCoalescedFramesIrq,
		"tx-usecs-irq": &c.TxCoalesceUsecsIrq, "tx-frames-irq": &c.TxMaxCoalescedFramesIrq,
		"rx-usecs-low": &c.RxCoalesceUsecsLow, "rx-frames-low": &c.RxMaxCoalescedFramesLow,
		"tx-usecs-low": &c.TxCoalesceUsecsLow, "tx-frames-low": &c.TxMaxCoalescedFramesLow,
		"rx-usecs-high": &c.RxCoalesceUsecsHigh, "rx-frames-high": &c.RxMaxCoalescedFramesHigh,
		"tx-usecs-high": &c.TxCoalesceUsecsHigh, "tx-frames-high": &c.TxMaxCoalescedFramesHigh,
		"pkt-rate-low": &c.PktRateLow, "pkt-rate-high": &c.PktRateHigh,
		"stats-block-usecs": &c.StatsBlockCoalesceUsecs, "sample-interval": &c.RateSampleInterval,
	}
}

// CoalesceNames lists the settings of [NICCoalesce].
func CoalesceNames() []string { return slices.Sorted(maps.Keys(coalesceFields(&ethtool.Coalesce{}))) }

func readEthtool(nic string, group NICGroup) (map[string]NICSetting, error) {
	tool, err := ethtool.NewEthtool()
	if err != nil {
		return nil, err
	}
	defer tool.Close()
	settings := map[string]NICSetting{}
	if group == NICOffloads {
		features, err := tool.FeaturesWithState(nic)
		for name, feature := range features {
			setting := NICSetting{Fixed: !feature.Available || feature.NeverChanged}
			if feature.Active {
				setting.Value = 1
			}
			settings[name] = setting
		}
		return settings, err
	}
	block, err := loadBlock(tool, nic, group)
	for name, value := range block.values {
		if limit := block.maxima[name]; limit == nil {
			settings[name] = NICSetting{Value: *value}
		} else if *limit > 0 { // A maximum of zero is how a driver says that it has no such ring or channel.
			settings[name] = NICSetting{Value: *value, Max: *limit}
		}
	}
	return settings, err
}

func writeEthtool(nic string, group NICGroup, name string, value uint32) error {
	tool, err := ethtool.NewEthtool()
	if err != nil {
		return err
	}
	defer tool.Close()
	if group == NICOffloads {
		return tool.Change(nic, map[string]bool{name: value != 0})
	}
	block, err := loadBlock(tool, nic, group)
	if err != nil {
		return err
	}
	field, known := block.values[name]
	if !known {
		return errors.ErrUnsupported
	}
	*field = value
	return block.store()
}
