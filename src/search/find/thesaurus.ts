// Business English: what a question calls a thing, and what documents call it. Endings and case do not matter.

/** The phrases of a line mean the same. */
export const SYNONYMS = `
income statement, statement of income, statement of operations, statement of earnings, statement of profit or loss, profit and loss, P&L
balance sheet, statement of financial position, statement of financial condition
cash flow statement, statement of cash flows, cash flows statement
revenue, net sales, total sales, top line
net income, net earnings, net profit, net loss, bottom line
operating income, operating profit, income from operations, earnings from operations, EBIT
gross profit, gross margin
cost of sales, cost of goods sold, cost of revenue, cost of products, COGS
capital expenditure, capital spending, purchases of property, additions to property, capex
property plant and equipment, property and equipment, fixed assets, PP&E, PPE
depreciation and amortization, depreciation and amortisation, D&A
selling general and administrative, SG&A
research and development, R&D
accounts receivable, trade receivables, receivables, AR
accounts payable, trade payables, payables, AP
earnings per share, income per share, EPS
operating cash flow, cash from operations, cash flow from operations, provided by operating activities
free cash flow, FCF
shareholder, stockholder, shareowner
share repurchase, stock repurchase, repurchase of common, buyback, buy back, bought back
debt, borrowings, indebtedness
impairment, write down, writedown, write off
guidance, outlook, forecast
foreign exchange, foreign currency, FX
acquisition, acquire, takeover, business combination
divestiture, disposal, divest, spin off, spinoff
lawsuit, litigation, legal proceedings, legal action, legal dispute, legal battle, court case
employee, staff, headcount, workforce, personnel
salary, wage, payroll, remuneration
layoff, redundancy, severance, job cuts
customer, client
supplier, vendor
competitor, rival, competition
geography, geographic, region
chief executive officer, CEO
chief financial officer, CFO
chief operating officer, COO
chief technology officer, CTO
board member, director
annual general meeting, annual meeting, AGM
contract, agreement
lease, tenancy
landlord, lessor
tenant, lessee
non disclosure agreement, confidentiality agreement, NDA
intellectual property, IP
why, what drove, what caused, due to, driven by, because
vacation, annual leave, paid time off, PTO
`;

/** A measure on the left is seldom stated, but is worked out from the figures on the right. */
export const MEASURES = `
working capital, current ratio, quick ratio, cash ratio: total current assets, total current liabilities, balance sheet
gross margin: revenue, cost of sales, income statement
operating margin: revenue, operating income, income statement
net margin, profit margin: revenue, net income, income statement
EBITDA: operating income, depreciation and amortization
effective tax rate: before income taxes, income tax expense, provision for income taxes
interest coverage, interest cover: operating income, interest expense, income statement
return on assets, ROA: net income, total assets, income statement, balance sheet
return on equity, ROE: net income, total equity, income statement, balance sheet
debt to equity, leverage, gearing: long term debt, total liabilities, balance sheet
asset turnover: revenue, total assets, income statement, balance sheet
inventory turnover: cost of sales, inventories, income statement, balance sheet
capital intensity, capital intensive: capital expenditure, fixed assets, total assets, balance sheet, cash flow statement
free cash flow, FCF: operating cash flow, capital expenditure, cash flow statement
payout ratio, retention ratio: dividends, net income, cash flow statement
`;
