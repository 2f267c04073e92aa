/** The report as the page reads it: the package's, and a field that the package does not declare. */

import type { Report as Published, Spec } from "../../../js/report";

export type { Diagnostic, Finding, Fix, Spec, Violation } from "../../../js/report";

export type Report = Omit<Published, "specs"> & { specs: (Spec & { unknown_types?: string[] })[] };
