package nfd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/nfd/rule"
)

const maxConfigBytes = 1 << 20

// The sources of labels that are not probes.
const (
	customSource = "custom"
	localSource  = "local"
)

// Config is what matters to labels in nfd-worker's configuration file.
type Config struct {
	Core    coreConfig    `yaml:"core"`
	Sources sourcesConfig `yaml:"sources"`

	wanted *regexp.Regexp
	custom []*rule.Rule
}

type coreConfig struct {
	FeatureSources    []string `yaml:"featureSources"`
	LabelSources      []string `yaml:"labelSources"`
	LabelWhiteList    string   `yaml:"labelWhiteList"`
	NoPublishFeatures []string `yaml:"noPublishFeatures"`
	// Sources is the earlier name of LabelSources, and wins over it.
	Sources []string `yaml:"sources"`

	// These steer nfd-worker's own process, so they are accepted and mean nothing.
	Klog          yaml.Node `yaml:"klog"`
	NoOwnerRefs   yaml.Node `yaml:"noOwnerRefs"`
	OwnerRefs     yaml.Node `yaml:"ownerRefs"`
	SleepInterval yaml.Node `yaml:"sleepInterval"`

	NoPublish bool `yaml:"noPublish"`
}

type sourcesConfig struct {
	CPU    cpuConfig    `yaml:"cpu"`
	Kernel kernelConfig `yaml:"kernel"`
	PCI    busConfig    `yaml:"pci"`
	USB    busConfig    `yaml:"usb"`
	Local  localConfig  `yaml:"local"`
	// Custom holds rules. They go through JSON, to be decoded as those of an object are.
	Custom []map[string]any `yaml:"custom"`
}

type cpuConfig struct {
	CPUID cpuidConfig `yaml:"cpuid"`
}

type cpuidConfig struct {
	AttributeBlacklist []string `yaml:"attributeBlacklist"`
	AttributeWhitelist []string `yaml:"attributeWhitelist"`
}

type kernelConfig struct {
	ConfigOpts  []string `yaml:"configOpts"`
	KconfigFile string   `yaml:"kconfigFile"`
}

type busConfig struct {
	DeviceClassWhitelist []string `yaml:"deviceClassWhitelist"`
	DeviceLabelFields    []string `yaml:"deviceLabelFields"`
}

type localConfig struct {
	HooksEnabled bool `yaml:"hooksEnabled"`
}

// DefaultConfig gives the labels that NFD gives when it is not configured.
func DefaultConfig() *Config {
	config := &Config{Core: coreConfig{FeatureSources: []string{"all"}, LabelSources: []string{"all"}}}
	// What every x86 server has, or what another label already tells.
	config.Sources.CPU.CPUID.AttributeBlacklist = strings.Fields(`AVX10 BMI1 BMI2 CLMUL CMOV CX16 ERMS F16C HTT LZCNT
		MMX MMXEXT NX POPCNT RDRAND RDSEED RDTSCP SGX SGXLC SSE SSE2 SSE3 SSE4 SSE42 SSSE3 TDX_GUEST`)
	config.Sources.Kernel.ConfigOpts = []string{"NO_HZ", "NO_HZ_FULL", "NO_HZ_IDLE", "PREEMPT"}
	config.Sources.PCI.DeviceClassWhitelist = []string{"03", "0b40", "12"}
	config.Sources.USB.DeviceClassWhitelist = []string{"0e", "ef", "fe", "ff"}
	return config
}

// ReadConfig lays a configuration file over the defaults. A class such as 0300 is read as written, quoted or not.
func ReadConfig(file io.Reader) (*Config, error) {
	text, err := io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxConfigBytes {
		return nil, fmt.Errorf("it is over %d bytes", maxConfigBytes)
	}
	config := DefaultConfig()
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	for err == nil {
		err = decoder.Decode(config)
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if config.Core.Sources != nil {
		config.Core.LabelSources = config.Core.Sources
	}
	if config.wanted, err = regexp.Compile(config.Core.LabelWhiteList); err != nil {
		return nil, fmt.Errorf("core.labelWhiteList: %w", err)
	}
	return config, errors.Join(config.check(), config.compileCustom())
}

func (c *Config) check() error {
	sources := strings.Fields("all cpu custom fake kernel local memory network pci storage system usb")
	return errors.Join(
		checkNames("core.featureSources", c.Core.FeatureSources, sources),
		checkNames("core.labelSources", c.Core.LabelSources, sources),
		checkNames("sources.pci.deviceLabelFields", c.Sources.PCI.DeviceLabelFields, pciFields()),
		checkNames("sources.usb.deviceLabelFields", c.Sources.USB.DeviceLabelFields, usbFields()),
		refuse(c.Core.NoPublish, "core.noPublish", "use the chart value nfd.preview (the flag --nfd-preview)"),
		refuse(c.Sources.Kernel.KconfigFile != "", "sources.kernel.kconfigFile", "hostfit finds the configuration on the host"),
		refuse(c.Sources.Local.HooksEnabled, "sources.local.hooksEnabled", "hostfit runs no programs; have them write to features.d"),
	)
}

func checkNames(field string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, strings.TrimPrefix(name, "-")) {
			return fmt.Errorf("%s: unknown name %.40q: use %s", field, name, strings.Join(known, ", "))
		}
	}
	return nil
}

func refuse(set bool, field, instead string) error {
	if set {
		return fmt.Errorf("%s is not supported: %s", field, instead)
	}
	return nil
}

func (c *Config) compileCustom() error {
	if len(c.Sources.Custom) == 0 {
		return nil
	}
	spec, err := json.Marshal(map[string]any{"rules": c.Sources.Custom})
	if err != nil {
		return fmt.Errorf("sources.custom: %w", err)
	}
	object := &api.Object{Spec: spec}
	object.Name = customSource
	c.custom = rule.Compile(object)
	for _, compiled := range c.custom {
		if compiled.Err != nil {
			return errors.New(strings.Replace(compiled.Err.Error(), "spec.rules", "sources.custom", 1))
		}
	}
	return nil
}

// enabled reads a list of sources in which "all" adds every one, "-NAME" takes one away, and the last word counts.
func enabled(list []string, source string) (on bool) {
	for _, word := range list {
		if word == "all" || word == source || word == "-"+source {
			on = word != "-"+source
		}
	}
	return on
}

// discovers reports whether a feature is read at all.
func (c *Config) discovers(feature string) bool {
	source, _, _ := strings.Cut(feature, ".")
	return enabled(c.Core.FeatureSources, source)
}

// labels reports whether a feature gives its default labels.
func (c *Config) labels(feature string) bool {
	source, _, _ := strings.Cut(feature, ".")
	return c.discovers(feature) && enabled(c.Core.LabelSources, source)
}

// hides reports whether a feature is kept from NodeFeatureRules.
func (c *Config) hides(feature string) bool {
	return slices.ContainsFunc(c.Core.NoPublishFeatures, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return feature == pattern || open && strings.HasPrefix(feature, prefix)
	})
}

// keeps reports whether a label that is not a NodeFeatureRule's passes core.labelWhiteList, which sees no prefix.
func (c *Config) keeps(key string) bool {
	_, name, _ := strings.Cut(key, "/")
	return c.wanted == nil || c.wanted.MatchString(name)
}
