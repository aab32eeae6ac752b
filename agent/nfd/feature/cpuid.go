package feature

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/unix"

	"hostfit.dev/hostfit/hostpaths"
)

// processor is what the CPU says of itself. A snapshot keeps it as JSON.
type processor struct {
	Vendor     string   `json:"vendor"`
	Family     int      `json:"family"`
	Model      int      `json:"model"`
	Hypervisor string   `json:"hypervisor"`
	Flags      []string `json:"flags"`
	AVX10      uint8    `json:"avx10,omitempty"`
	// EnclaveBytes is the memory set aside for SGX.
	EnclaveBytes uint64 `json:"enclaveBytes,omitempty"`
}

// processor asks the CPU. A tree that is neither live nor a snapshot has only the kernel's word, which names fewer flags.
func (r *reader) processor() processor {
	p, err := hostpaths.Ask(r.root, "cpuid/nfd", func() (processor, error) { return r.askProcessor(), nil })
	if errors.Is(err, hostpaths.ErrNotLive) {
		return r.guessProcessor()
	}
	r.found(err)
	return p
}

func (r *reader) askProcessor() processor {
	cpu := &cpuid.CPU
	p := processor{Vendor: cpu.VendorID.String(), Family: cpu.Family, Model: cpu.Model, Hypervisor: "none", Flags: r.flags(cpu), AVX10: cpu.AVX10Level}
	if r.Kernel.Machine == "ppc64le" {
		p.Flags = powerFlags()
	}
	if cpu.VM() && cpu.HypervisorVendorID == cpuid.VendorUnknown {
		p.Hypervisor = cmp.Or(underscored(cpu.HypervisorVendorString), "unknown")
	} else if cpu.VM() {
		p.Hypervisor = strings.ToLower(cpu.HypervisorVendorID.String())
	}
	for _, section := range cpu.SGX.EPCSections {
		p.EnclaveBytes += section.EPCSize
	}
	return p
}

func (r *reader) guessProcessor() processor {
	// The kernel's names that are not the library's with another case or with underscores.
	renamed := map[string]string{
		"abm": "lzcnt", "aes": "aesni", "cx8": "cmpxchg8", "fma": "fma3", "fpu": "x87", "ht": "htt", "lahf_lm": "lahf",
		"pclmulqdq": "clmul", "pni": "sse3", "sep": "sysee", "sha_ni": "sha", "sse4_1": "sse4",
	}
	var cpu cpuid.CPUInfo
	for _, flag := range r.CPU.Flags {
		for _, name := range []string{renamed[flag], flag, strings.ReplaceAll(flag, "_", "")} {
			if id := cpuid.ParseFeature(name); id != cpuid.UNKNOWN {
				cpu.Enable(id)
				break
			}
		}
	}
	// Linux turns XSAVE on wherever it lists it.
	if cpu.Has(cpuid.XSAVE) {
		cpu.Enable(cpuid.OSXSAVE)
	}
	p := processor{Vendor: cpuid.VendorUnknown.String(), Family: r.CPU.Family, Model: r.CPU.ModelID, Hypervisor: "none", Flags: r.flags(&cpu)}
	for _, vendor := range []cpuid.Vendor{cpuid.Intel, cpuid.AMD, cpuid.Hygon, cpuid.ARM, cpuid.Ampere, cpuid.NVIDIA} {
		if strings.EqualFold(vendor.String(), r.CPU.Vendor) {
			p.Vendor = vendor.String()
		}
	}
	if cpu.VM() {
		p.Hypervisor = strings.Replace(r.System.Hypervisor, "hyper-v", "msvm", 1)
	}
	return p
}

// flags names what the CPU can do. On Arm and IBM Z those are the kernel's names, as far as NFD knows them.
func (r *reader) flags(cpu *cpuid.CPUInfo) []string {
	var known string
	switch r.Kernel.Machine {
	case "aarch64":
		known = `aes afp asimd asimddp asimdfhm asimdhp asimdrdm atomics bf16 bti cpuid crc32 dcpodp dcpop dgh dit ebf16 ecv
			evtstrm fcma flagm flagm2 fp fphp frint i8mm ilrcpc jscvt lrcpc mte mte3 paca pacg pmull rng rpres sb sha1 sha2
			sha3 sha512 sm3 sm4 sme smeb16f32 smef16f32 smef32f32 smef64f64 smefa64 smei16i64 smei8i32 ssbs sve sve2 sveaes
			svebf16 svebitperm sveebf16 svef32mm svef64mm svei8mm svepmull svesha3 svesm4 uscat wfxt`
	case "s390x":
		known = "dflt dfp edat eimm esan3 etf3eh gs highgprs ldisp msa nnpa pcimio sie sort stfle te vx vxd vxe vxe2 vxp vxp2 zarch"
	default:
		flags := cpu.FeatureSet()
		for level := range cpu.X64Level() {
			flags = append(flags, fmt.Sprintf("X86_64_V%d", level+1))
		}
		return flags
	}
	var flags []string
	for flag := range strings.FieldsSeq(known) {
		if slices.Contains(r.CPU.Flags, flag) {
			flags = append(flags, strings.ToUpper(flag))
		}
	}
	return flags
}

// powerFlags reads the two words in which Linux tells each process what a POWER CPU can do. /proc/cpuinfo has no such list.
func powerFlags() []string {
	const hwcap, hwcap2 = 16, 26
	// The names run from bit 31 down.
	names := map[uintptr]string{
		hwcap: `PPC32 PPC64 PPC601 ALTIVEC FPU MMU 4xxMAC UCACHE SPE EFPFLOAT EFPDOUBLE NOTB POWER4 POWER5 POWER5+ CELLBE
			BOOKE SMT IC_SNOOP ARCH_2_05 PA6T DFP POWER6X ARCH_2_06 VSX ARCHPMU - - - - TRUE_LE PPCLE`,
		hwcap2: "ARCH_2_07 HTM DSCR EBB ISEL TAR VCRYPTO HTM-NOSC ARCH_3_00 IEEE128 DARN SCV HTM-NO-SUSPEND ARCH_3_1 MMA",
	}
	vector, _ := unix.Auxv() // Linux always passes one.
	var flags []string
	for _, entry := range vector {
		for i, name := range strings.Fields(names[entry[0]]) {
			if entry[1]&(1<<(31-i)) != 0 && name != "-" {
				flags = append(flags, name)
			}
		}
	}
	return flags
}

func readCPUID(r *reader) *Set {
	p := r.processor()
	set := &Set{Flags: flagSet(p.Flags), Attributes: Values{}}
	if p.AVX10 > 0 {
		set.Attributes["AVX10_VERSION"] = strconv.Itoa(int(p.AVX10))
	}
	return set
}

func readModel(r *reader) *Set {
	if r.Kernel.Machine == "s390x" {
		return &Set{Attributes: Values{
			"vendor_id": "IBM_S390", "id": strconv.Itoa(r.CPU.ModelID),
			"family":     cmp.Or(field(r.text("proc/cpuinfo"), "identification"), "0"),
			"hypervisor": cmp.Or(underscored(field(r.text("proc/sysinfo"), "Control Program")), "none"),
		}}
	}
	p := r.processor()
	return &Set{Attributes: Values{"vendor_id": p.Vendor, "family": strconv.Itoa(p.Family), "id": strconv.Itoa(p.Model), "hypervisor": p.Hypervisor}}
}

// field gives the value of the first line of "key : value" whose key ends in the name.
func field(text, name string) string {
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, ":"); strings.HasSuffix(strings.TrimSpace(key), name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// underscored replaces each run of characters that a label's value cannot hold.
func underscored(text string) string {
	return regexp.MustCompile(`[^-\w.]+`).ReplaceAllString(text, "_")
}
