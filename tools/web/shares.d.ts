// The reply of /rota/v1/shares, as far as the page reads it.

interface PastShare {
  queue: string;
  user?: string;
  pastShare: number;
  resource?: string;
  halfLifeSeconds: number;
  account: Resources;
}

interface Budget {
  queue: string;
  user?: string;
  resource: string;
  status: "Open" | "Warned" | "Spent";
  action: "Hold" | "Warn";
  period: string;
  budgetHours: number;
  spentHours: number;
  leftHours: number;
  periodEnd: string;
  runsOut?: string;
}

interface Shares {
  time: string;
  accounts: PastShare[];
  budgets: Budget[];
}
