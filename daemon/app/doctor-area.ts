import { serve } from "../protocol/rpc";
import { setupMethods } from "../protocol/setup-api";
import { examine, type Patient } from "../surfaces/install/doctor/in-daemon";
import type { Area, Host } from "./area";

export function createDoctorArea(
  host: Host,
  parts: Pick<Patient, "agents" | "sandbox" | "mattermostStatus">,
): Area {
  const patient = { ...host, ...parts, startedAt: Date.now() };
  return {
    serve: (connection) =>
      serve(connection, setupMethods, { doctor: async () => ({ checks: await examine(patient) }) }),
  };
}
