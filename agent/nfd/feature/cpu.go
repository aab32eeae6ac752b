package feature

import (
	"slices"
	"strconv"
	"strings"
)

const cpuDir = "sys/devices/system/cpu"

func readTopology(r *reader) *Set {
	return &Set{Attributes: Values{"hardware_multithreading": strconv.FormatBool(r.CPU.SMT), "socket_count": strconv.Itoa(r.CPU.Sockets)}}
}

func readCoprocessor(r *reader) *Set {
	return &Set{Attributes: Switches(map[string]bool{"nx_gzip": r.has("sys/devices/vio/ibm,compression-v1/nx_gzip_caps")})}
}

func readCState(r *reader) *Set {
	values := Values{}
	if r.text(cpuDir+"/cpuidle/current_driver") == "intel_idle" {
		if deepest, found := r.file("sys/module/intel_idle/parameters/max_cstate"); found {
			values["enabled"] = strconv.FormatBool(deepest != "0")
		}
	}
	return &Set{Attributes: values}
}

func readPState(r *reader) *Set {
	status := r.text(cpuDir + "/intel_pstate/status")
	if status == "" || status == "off" {
		return &Set{Attributes: Values{}}
	}
	values := Values{"status": status}
	if off, found := r.file(cpuDir + "/intel_pstate/no_turbo"); found {
		values["turbo"] = strconv.FormatBool(off == "0")
	}
	if status == "active" {
		if governors := r.policyValues("scaling_governor"); len(governors) == 1 {
			values["scaling_governor"] = governors[0]
		}
	}
	return &Set{Attributes: values}
}

// readSST tells Speed Select by its effect: it raises the base frequency of some cores above that of their like.
func readSST(r *reader) *Set {
	active := r.CPU.Efficiency == "" && r.has(cpuDir+"/cpufreq/policy0/base_frequency") && len(r.policyValues("base_frequency")) > 1
	return &Set{Attributes: Switches(map[string]bool{"bf.enabled": active})}
}

// policyValues gives the distinct values of a file among the frequency policies.
func (r *reader) policyValues(name string) []string {
	var values []string
	for _, dir := range r.entries(cpuDir+"/cpufreq", "policy*") {
		// A policy whose CPUs are all offline answers EBUSY, or has no CPUs.
		value, err := r.root.Read(dir + "/" + name)
		if err == nil && slices.Contains(values, value) {
			continue
		}
		if cpus, _ := r.root.Read(dir + "/affected_cpus"); cpus != "" && r.found(err) {
			values = append(values, value)
		}
	}
	return values
}

func readRDT(r *reader) *Set {
	has := flagSet(r.CPU.Flags)
	values := Switches(map[string]bool{
		"RDTMON": has["cqm_llc"], "RDTCMT": has["cqm_occup_llc"], "RDTMBM": has["cqm_mbm_total"] && has["cqm_mbm_local"],
		"RDTL3CA": has["cat_l3"], "RDTL2CA": has["cat_l2"], "RDTMBA": has["mba"],
	})
	if classes, err := strconv.Atoi(r.text("sys/fs/resctrl/info/L3/num_closids")); err == nil {
		// The default group takes one.
		values["RDTL3CA_NUM_CLOSID"] = strconv.Itoa(classes - 1)
	}
	return &Set{Attributes: values}
}

func readSecurity(r *reader) *Set {
	p, hosts := r.processor(), flagSet(r.System.ConfidentialHost)
	values := Switches(map[string]bool{
		"sgx.enabled": p.EnclaveBytes > 0, "tdx.enabled": hosts["tdx"], "tdx.protected": slices.Contains(p.Flags, "TDX_GUEST"),
		"sev.enabled": hosts["sev"], "sev.es.enabled": hosts["sev-es"], "sev.snp.enabled": hosts["sev-snp"],
		"se.enabled": hosts["secure-execution"],
	})
	if p.EnclaveBytes > 0 {
		values["sgx.epc"] = strconv.FormatUint(p.EnclaveBytes, 10)
	}
	// The misc controller of either cgroup version counts the guests that can be protected at once.
	elements := Values{"tdx": "tdx.total_keys", "sev": "sev.asids", "sev-es": "sev.encrypted_state_ids"}
	for line := range strings.Lines(r.text("sys/fs/cgroup/misc.capacity") + "\n" + r.text("sys/fs/cgroup/misc/misc.capacity")) {
		kind, count, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(line, "_", "-")), " ")
		if hosts[kind] && elements[kind] != "" {
			values[elements[kind]] = count
		}
	}
	return &Set{Attributes: values}
}
